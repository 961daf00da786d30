/* One field of many particles, as an unbroken run of numbers in a file. */
#ifndef GRAVITY_IO_COLUMN_H
#define GRAVITY_IO_COLUMN_H

#include "io/file.h"
#include "io/record.h"

/* Labels have the whole types, and all other fields the real ones. */
typedef enum { NUMBER_I32, NUMBER_U32, NUMBER_I64, NUMBER_U64, NUMBER_F32, NUMBER_F64 } NumberType;

typedef struct {
    uint64_t offset;
    NumberType type;
    bool big_endian;
} Column;

static inline size_t number_size(NumberType type)
{
    return type == NUMBER_I32 || type == NUMBER_U32 || type == NUMBER_F32 ? 4 : 8;
}

static inline bool number_suits(NumberType type, Field field)
{
    return (type < NUMBER_F32) == (field == FIELD_LABEL);
}

/* `first` and `count` are in particles, from the start of the column. */
bool column_read(const File *file, const Column *column, Field field, uint64_t first, size_t count,
                 Value *values, Failure *failure);
/* Refuses reals that do not fit; `first_id` is for that message. Labels must have a 64-bit type. */
bool column_write(const File *file, const Column *column, Field field, uint64_t first, size_t count,
                  const Value *values, uint64_t first_id, Failure *failure);

#endif
