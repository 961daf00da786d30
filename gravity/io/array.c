#include "io/array.h"

#include "io/bytes.h"
#include "io/decimal.h"
#include "io/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct {
    char bytes[24];
    size_t size;
} ArrayHeader;

static ArrayHeader header_of(const ArrayLayout *layout)
{
    ArrayHeader header = {.size = sizeof(uint32_t)};
    char *cursor = header.bytes;
    if (layout->binary)
        put_u32(&cursor, (uint32_t)layout->particles);
    else
        header.size = (size_t)snprintf(cursor, sizeof header.bytes, "%" PRIu64 "\n", layout->particles);
    return header;
}

bool array_begin(Draft *draft, const char *path, const ArrayLayout *layout, Failure *failure)
{
    ArrayHeader header = header_of(layout);
    return draft_begin(draft, path, header.bytes, header.size, failure);
}

static bool write_binary(const File *file, const ArrayLayout *layout, uint64_t first, size_t count,
                         const float *values, Failure *failure)
{
    size_t entry_size = layout->components * sizeof(float);
    char *bytes = allocate(count, entry_size);
    char *cursor = bytes;
    for (size_t i = 0; i < count * layout->components; i++)
        put_f32(&cursor, values[i]);
    bool ok =
        file_write(file, bytes, count * entry_size, header_of(layout).size + first * entry_size, failure);
    free(bytes);
    return ok;
}

static bool write_text(const File *file, const ArrayLayout *layout, uint64_t first, size_t count,
                       const float *values, Failure *failure)
{
    char *lines = allocate(count, DECIMAL_LINE_SIZE);
    bool ok = true;
    for (size_t component = 0; ok && component < layout->components; component++) {
        for (size_t i = 0; i < count; i++)
            decimal_line(values[i * layout->components + component], lines + i * DECIMAL_LINE_SIZE);
        uint64_t offset =
            header_of(layout).size + (component * layout->particles + first) * DECIMAL_LINE_SIZE;
        ok = file_write(file, lines, count * DECIMAL_LINE_SIZE, offset, failure);
    }
    free(lines);
    return ok;
}

bool array_write(const File *file, const ArrayLayout *layout, uint64_t first, size_t count,
                 const float *values, Failure *failure)
{
    for (size_t i = 0; i < count * layout->components; i++)
        if (!isfinite(values[i]))
            return FAIL(failure, "%s: the value of particle %" PRIu64 " is too large for single precision",
                        file->path, first + i / layout->components);
    return (layout->binary ? write_binary : write_text)(file, layout, first, count, values, failure);
}
