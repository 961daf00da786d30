#include "io/column.h"

#include "io/bytes.h"
#include "io/memory.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

bool column_read(const File *file, const Column *column, Field field, uint64_t first, size_t count,
                 Value *values, Failure *failure)
{
    size_t length = count * field_components(field);
    size_t size = number_size(column->type);
    /* The bytes go at the end of the values, which overtake them only when the last is done. */
    char *bytes = (char *)(values + length) - length * size;
    if (!file_read(file, bytes, length * size, column->offset + first * field_components(field) * size,
                   failure))
        return false;
    ByteReader reader = {bytes, column->big_endian};
    for (size_t i = 0; i < length; i++)
        if (column->type == NUMBER_F32)
            values[i].real = take_f32(&reader);
        else if (column->type == NUMBER_I32)
            values[i].whole = (uint64_t)(int32_t)take_u32(&reader);
        else
            values[i].whole = size == 4 ? take_u32(&reader) : take_u64(&reader);
    return true;
}

bool column_write(const File *file, const Column *column, Field field, uint64_t first, size_t count,
                  const Value *values, uint64_t first_id, Failure *failure)
{
    size_t components = field_components(field);
    size_t length = count * components;
    size_t size = number_size(column->type);
    double largest = column->type == NUMBER_F32 ? FLT_MAX : DBL_MAX;
    for (size_t i = 0; field != FIELD_LABEL && i < length; i++)
        if (!(fabs(values[i].real) <= largest))
            return FAIL(failure, "%s: the %s of particle %" PRIu64 " is too large for the file's precision",
                        file->path, field_noun(field), first_id + i / components);
    char *bytes = allocate(length, size);
    ByteWriter writer = {bytes, column->big_endian};
    for (size_t i = 0; i < length; i++)
        if (column->type == NUMBER_F32)
            put_f32(&writer, (float)values[i].real);
        else
            put_u64(&writer, values[i].whole);
    bool ok = file_write(file, bytes, length * size, column->offset + first * components * size, failure);
    free(bytes);
    return ok;
}
