#include "io/tipsy.h"

#include "io/bytes.h"
#include "io/memory.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { HEADER_SIZE = 32, DIMENSIONS = 3 };

/* A record is: mass, position, velocity, some other fields, softening, more other fields, potential. */
static const struct {
    const char *name;
    int others_before, others;
    const char *other_names[3];
} families[FAMILY_COUNT] = {
    [FAMILY_GAS] = {"gas", 2, 3, {"density", "temperature", "metallicity"}},
    [FAMILY_DARK] = {"dark", 0, 0, {NULL}},
    [FAMILY_STAR] = {"star", 2, 2, {"metallicity", "formation time"}},
};

uint64_t tipsy_count(const TipsyHeader *header)
{
    return header->counts[FAMILY_GAS] + header->counts[FAMILY_DARK] + header->counts[FAMILY_STAR];
}

const char *tipsy_precision_name(TipsyPrecision precision)
{
    static const char *const names[] = {"single precision", "double positions", "double precision"};
    return names[precision];
}

static Family family_of(const TipsyHeader *header, uint64_t id)
{
    if (id < header->counts[FAMILY_GAS])
        return FAMILY_GAS;
    return id - header->counts[FAMILY_GAS] < header->counts[FAMILY_DARK] ? FAMILY_DARK : FAMILY_STAR;
}

/* Where a record starts; for the id past the last, the size of the file. */
static uint64_t offset_of(const TipsyHeader *header, uint64_t id)
{
    uint64_t offset = HEADER_SIZE;
    for (int family = 0; family < FAMILY_COUNT; family++) {
        uint64_t before = id < header->counts[family] ? id : header->counts[family];
        uint64_t words = 9 + (uint64_t)families[family].others + 3 * (uint64_t)header->precision;
        offset += before * words * sizeof(float);
        id -= before;
    }
    return offset;
}

static bool decode_header(const char *path, const char *bytes, TipsyHeader *header, Failure *failure)
{
    ByteReader dimensions = {bytes + 12, true};
    ByteReader reader = {bytes, take_u32(&dimensions) == DIMENSIONS};
    *header = (TipsyHeader){.big_endian = reader.big_endian};
    header->time = take_f64(&reader);
    uint32_t total = take_u32(&reader);
    if (take_u32(&reader) != DIMENSIONS)
        return FAIL(failure,
                    "%s: not a tipsy snapshot: the header does not say 3 dimensions in either byte order",
                    path);
    for (int family = 0; family < FAMILY_COUNT; family++)
        header->counts[family] = take_u32(&reader);
    if (tipsy_count(header) != total)
        return FAIL(failure,
                    "%s: inconsistent header: %" PRIu64 " gas, %" PRIu64 " dark and %" PRIu64
                    " star particles do not add up to %" PRIu32,
                    path, header->counts[FAMILY_GAS], header->counts[FAMILY_DARK],
                    header->counts[FAMILY_STAR], total);
    if (!isfinite(header->time))
        return FAIL(failure, "%s: the time in the header is NaN or infinite", path);
    return true;
}

static bool infer_precision(const char *path, uint64_t size, TipsyHeader *header, Failure *failure)
{
    uint64_t sizes[TIPSY_DOUBLE + 1];
    for (int precision = TIPSY_SINGLE; precision <= TIPSY_DOUBLE; precision++) {
        header->precision = (TipsyPrecision)precision;
        sizes[precision] = offset_of(header, tipsy_count(header));
        if (sizes[precision] == size)
            return true;
    }
    const char *cause = "truncated, or has stray bytes";
    if (size < sizes[TIPSY_SINGLE])
        cause = "truncated";
    else if (size > sizes[TIPSY_DOUBLE])
        cause = "longer than its header says";
    return FAIL(failure,
                "%s: %s: it has %" PRIu64 " bytes, but %" PRIu64 " particles take %" PRIu64 " (%" PRIu64
                " with double positions, %" PRIu64 " with double velocities too)",
                path, cause, size, tipsy_count(header), sizes[0], sizes[1], sizes[2]);
}

bool tipsy_read_header(const char *path, TipsyHeader *header, Failure *failure)
{
    File file;
    uint64_t size;
    if (!file_open(&file, path, &size, failure))
        return false;
    char bytes[HEADER_SIZE];
    bool ok = size >= HEADER_SIZE
                  ? file_read(&file, bytes, sizeof bytes, 0, failure)
                  : FAIL(failure, "%s: truncated: it has %" PRIu64 " bytes, but a tipsy header takes %d",
                         path, size, HEADER_SIZE);
    return file_close(&file, ok, failure) && decode_header(path, bytes, header, failure) &&
           infer_precision(path, size, header, failure);
}

static void take_vector(ByteReader *reader, bool is_double, double vector[3])
{
    for (int axis = 0; axis < 3; axis++)
        vector[axis] = is_double ? take_f64(reader) : take_f32(reader);
}

static void take_record(ByteReader *reader, Family family, TipsyPrecision precision, TipsyRecord *record)
{
    record->traits = (TipsyTraits){.mass = take_f32(reader)};
    take_vector(reader, precision >= TIPSY_DOUBLE_POSITIONS, record->position);
    take_vector(reader, precision == TIPSY_DOUBLE, record->velocity);
    for (int other = 0; other < families[family].others_before; other++)
        record->traits.others[other] = take_f32(reader);
    record->traits.softening = take_f32(reader);
    for (int other = families[family].others_before; other < families[family].others; other++)
        record->traits.others[other] = take_f32(reader);
    record->potential = take_f32(reader);
}

typedef struct {
    const char *field; /* NULL if there is no flaw */
    double value;
} Flaw;

static Flaw find_flaw(const TipsyRecord *record, Family family)
{
    const TipsyTraits *traits = &record->traits;
    if (!isfinite(traits->mass) || traits->mass < 0)
        return (Flaw){"mass", traits->mass};
    for (int axis = 0; axis < 3; axis++) {
        if (!isfinite(record->position[axis]))
            return (Flaw){"position", record->position[axis]};
        if (!isfinite(record->velocity[axis]))
            return (Flaw){"velocity", record->velocity[axis]};
    }
    if (!isfinite(traits->softening) || traits->softening < 0)
        return (Flaw){"softening", traits->softening};
    for (int other = 0; other < families[family].others; other++)
        if (!isfinite(traits->others[other]))
            return (Flaw){families[family].other_names[other], traits->others[other]};
    return (Flaw){NULL, 0};
}

static bool check_record(const char *path, const TipsyRecord *record, Family family, uint64_t id,
                         Failure *failure)
{
    Flaw flaw = find_flaw(record, family);
    if (!flaw.field)
        return true;
    const char *fault = "negative";
    if (!isfinite(flaw.value))
        fault = isnan(flaw.value) ? "NaN" : "infinite";
    return FAIL(failure, "%s: the %s of particle %" PRIu64 " (%s, counting from 0) is %s", path, flaw.field,
                id, families[family].name, fault);
}

bool tipsy_read(const File *file, const TipsyHeader *header, uint64_t first, size_t count,
                TipsyRecord *records, Failure *failure)
{
    uint64_t offset = offset_of(header, first);
    size_t size = offset_of(header, first + count) - offset;
    char *bytes = allocate(size, 1);
    bool ok = file_read(file, bytes, size, offset, failure);
    ByteReader reader = {bytes, header->big_endian};
    for (size_t i = 0; ok && i < count; i++) {
        Family family = family_of(header, first + i);
        take_record(&reader, family, header->precision, &records[i]);
        ok = check_record(file->path, &records[i], family, first + i, failure);
    }
    free(bytes);
    return ok;
}

bool tipsy_begin(Draft *draft, const char *path, const TipsyHeader *header, Failure *failure)
{
    char bytes[HEADER_SIZE] = {0};
    char *cursor = bytes;
    put_f64(&cursor, header->time);
    put_u32(&cursor, (uint32_t)tipsy_count(header));
    put_u32(&cursor, DIMENSIONS);
    for (int family = 0; family < FAMILY_COUNT; family++)
        put_u32(&cursor, (uint32_t)header->counts[family]);
    return draft_begin(draft, path, bytes, sizeof bytes, failure);
}

/* Returns whether the values fit. */
static bool put_vector(char **cursor, bool is_double, const double vector[3])
{
    bool fits = true;
    for (int axis = 0; axis < 3; axis++) {
        fits &= fabs(vector[axis]) <= (is_double ? DBL_MAX : FLT_MAX);
        if (is_double)
            put_f64(cursor, vector[axis]);
        else
            put_f32(cursor, (float)vector[axis]);
    }
    return fits;
}

/* Returns what overflowed, if anything did. */
static const char *put_record(char **cursor, Family family, TipsyPrecision precision,
                              const TipsyRecord *record)
{
    put_f32(cursor, record->traits.mass);
    if (!put_vector(cursor, precision >= TIPSY_DOUBLE_POSITIONS, record->position))
        return "position (see bDoublePos)";
    if (!put_vector(cursor, precision == TIPSY_DOUBLE, record->velocity))
        return "velocity (see bDoubleVel)";
    for (int other = 0; other < families[family].others_before; other++)
        put_f32(cursor, record->traits.others[other]);
    put_f32(cursor, record->traits.softening);
    for (int other = families[family].others_before; other < families[family].others; other++)
        put_f32(cursor, record->traits.others[other]);
    put_f32(cursor, record->potential);
    return isfinite(record->potential) ? NULL : "potential";
}

bool tipsy_write(const File *file, const TipsyHeader *header, uint64_t first, size_t count,
                 const TipsyRecord *records, Failure *failure)
{
    uint64_t offset = offset_of(header, first);
    size_t size = offset_of(header, first + count) - offset;
    char *bytes = allocate(size, 1);
    char *cursor = bytes;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *overflow =
            put_record(&cursor, family_of(header, first + i), header->precision, &records[i]);
        if (overflow)
            ok = FAIL(failure, "%s: the %s of particle %" PRIu64 " is too large for the file's precision",
                      file->path, overflow, first + i);
    }
    ok = ok && file_write(file, bytes, size, offset, failure);
    free(bytes);
    return ok;
}
