/* Tipsy array files: a count, then a value or a vector for each particle of a snapshot. */
#ifndef GRAVITY_IO_ARRAY_H
#define GRAVITY_IO_ARRAY_H

#include "io/file.h"
#include "io/record.h"

typedef struct {
    uint64_t particles;
    size_t components;
    bool binary;            /* 32-bit numbers by particle; otherwise text by component: all x, all y, all z */
    bool little_endian;     /* as the snapshot is */
    uint64_t largest_whole; /* a bound on whole values; 0 for an array of reals */
} ArrayLayout;

bool array_begin(Draft *draft, const char *path, const ArrayLayout *layout, Failure *failure);
/* `values` holds the components of particles `first` onwards, by particle. Refuses any that does not fit. */
bool array_write(const File *file, const ArrayLayout *layout, uint64_t first, size_t count,
                 const Value *values, Failure *failure);

/* Reads a whole array of whole numbers: text, or binary in either byte order with 32 or 64 bits. */
bool array_read_whole(const char *path, uint64_t count, uint64_t *values, Failure *failure);

#endif
