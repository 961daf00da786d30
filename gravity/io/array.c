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
    if (layout->binary)
        put_u32(&(ByteWriter){header.bytes, !layout->little_endian}, (uint32_t)layout->particles);
    else
        header.size = (size_t)snprintf(header.bytes, sizeof header.bytes, "%" PRIu64 "\n", layout->particles);
    return header;
}

bool array_begin(Draft *draft, const char *path, const ArrayLayout *layout, Failure *failure)
{
    if (layout->binary && layout->particles > UINT32_MAX)
        return FAIL(failure,
                    "%s: a binary array holds at most 2^32 - 1 particles; use text or another format", path);
    ArrayHeader header = header_of(layout);
    return draft_begin(draft, path, header.bytes, header.size, failure);
}

static bool write_binary(const File *file, const ArrayLayout *layout, uint64_t first, size_t count,
                         const Value *values, Failure *failure)
{
    size_t entry_size = layout->components * sizeof(float);
    char *bytes = allocate(count, entry_size);
    ByteWriter writer = {bytes, !layout->little_endian};
    for (size_t i = 0; i < count * layout->components; i++)
        if (layout->largest_whole)
            put_u32(&writer, (uint32_t)values[i].whole);
        else
            put_f32(&writer, (float)values[i].real);
    bool ok =
        file_write(file, bytes, count * entry_size, header_of(layout).size + first * entry_size, failure);
    free(bytes);
    return ok;
}

static bool write_text(const File *file, const ArrayLayout *layout, uint64_t first, size_t count,
                       const Value *values, Failure *failure)
{
    size_t width = layout->largest_whole ? whole_line_size(layout->largest_whole) : DECIMAL_LINE_SIZE;
    char *lines = allocate(count, width);
    bool ok = true;
    for (size_t component = 0; ok && component < layout->components; component++) {
        for (size_t i = 0; i < count; i++) {
            Value value = values[i * layout->components + component];
            if (layout->largest_whole)
                whole_line(value.whole, lines + i * width, width);
            else
                decimal_line((float)value.real, lines + i * width);
        }
        uint64_t offset = header_of(layout).size + (component * layout->particles + first) * width;
        ok = file_write(file, lines, count * width, offset, failure);
    }
    free(lines);
    return ok;
}

static const char *misfit(const ArrayLayout *layout, Value value)
{
    if (!layout->largest_whole)
        return isfinite((float)value.real) ? NULL : "single precision";
    if (layout->binary && value.whole > INT32_MAX)
        return "a binary array; use text or another format";
    return value.whole > layout->largest_whole ? "its array" : NULL;
}

bool array_write(const File *file, const ArrayLayout *layout, uint64_t first, size_t count,
                 const Value *values, Failure *failure)
{
    for (size_t i = 0; i < count * layout->components; i++)
        if (misfit(layout, values[i]))
            return FAIL(failure, "%s: the value of particle %" PRIu64 " is too large for %s", file->path,
                        first + i / layout->components, misfit(layout, values[i]));
    return (layout->binary ? write_binary : write_text)(file, layout, first, count, values, failure);
}
