#include "io/array.h"

#include "io/bytes.h"
#include "io/decimal.h"
#include "io/memory.h"

#include <ctype.h>
#include <errno.h>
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

static bool parse_binary(const char *bytes, uint64_t size, uint64_t count, uint64_t *values)
{
    for (int form = 0; form < 4; form++) {
        ByteReader reader = {bytes, form % 2 == 0};
        size_t width = form < 2 ? 4 : 8;
        if (size != 4 + count * width || take_u32(&reader) != count)
            continue;
        for (uint64_t i = 0; i < count; i++)
            values[i] = width == 4 ? take_u32(&reader) : take_u64(&reader);
        return true;
    }
    return false;
}

/* Moves past a whole number, and the blanks around it. */
static bool take_whole(const char **text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(*text, &end, 10);
    bool ok = end != *text && errno == 0 && (*end == '\0' || isspace((unsigned char)*end));
    *text = end + strspn(end, " \t\r\n");
    return ok;
}

static bool parse_text(const char *path, const char *text, uint64_t count, uint64_t *values, Failure *failure)
{
    uint64_t stated;
    if (!take_whole(&text, &stated) || stated != count)
        return FAIL(failure, "%s: is not an array of the snapshot's %" PRIu64 " particles", path, count);
    for (uint64_t i = 0; i < count; i++)
        if (!take_whole(&text, &values[i]))
            return FAIL(failure, "%s: has no whole number for particle %" PRIu64, path, i);
    return *text == '\0' || FAIL(failure, "%s: has more than %" PRIu64 " values", path, count);
}

bool array_read_whole(const char *path, uint64_t count, uint64_t *values, Failure *failure)
{
    constexpr uint64_t longest_line = 64;
    File file;
    uint64_t size;
    if (!file_open(&file, path, &size, failure))
        return false;
    if (size / longest_line > count + 1)
        return file_close(&file, FAIL(failure, "%s: is too long for %" PRIu64 " particles", path, count),
                          failure);
    char *bytes = allocate(size + 1, 1);
    bool ok = file_close(&file, file_read(&file, bytes, size, 0, failure), failure) &&
              (parse_binary(bytes, size, count, values) || parse_text(path, bytes, count, values, failure));
    free(bytes);
    return ok;
}
