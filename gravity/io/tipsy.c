/* Tipsy snapshots: a header, then all gas records, all dark ones and all stars. Arrays are files beside. */
#include "io/format.h"

#include "io/array.h"
#include "io/bytes.h"
#include "io/memory.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* The header's last word was padding, which 32-bit programs left out. It now holds a fifth byte for each
 * count, the total's lowest. */
enum { HEADER_SIZE = 32, UNPADDED_HEADER_SIZE = 28, DIMENSIONS = 3, COUNT_BITS = 40 };

const char *const tipsy_array_suffixes[FIELD_COUNT] = {
    [FIELD_SOFTENING] = ".soft",
    [FIELD_LABEL] = ".iord",
    [FIELD_ACCELERATION] = ".acc2",
    [FIELD_DENSITY] = ".den",
    [FIELD_SMOOTHING] = ".smoothlength",
    [FIELD_GAS_DENSITY] = ".gasden",
    [FIELD_SOUND_SPEED] = ".c",
    [FIELD_PRESSURE] = ".pres",
    [FIELD_HEATING] = ".PdV",
    [FIELD_DIVERGENCE] = ".divv",
    [FIELD_LIMITER] = ".BSw",
};

/* A record is: mass, position, velocity, the first two of the family's other fields, softening, any third,
 * potential. */
static const int other_counts[FAMILY_COUNT] = {[FAMILY_GAS] = 3, [FAMILY_DARK] = 0, [FAMILY_STAR] = 2};

/* The size of the records before this one. */
static uint64_t offset_of(const SnapshotHeader *header, uint64_t id)
{
    uint64_t offset = 0;
    for (int family = 0; family < FAMILY_COUNT; family++) {
        uint64_t before = id < header->counts[family] ? id : header->counts[family];
        uint64_t words = 9 + (uint64_t)other_counts[family] + 3 * (uint64_t)header->precision;
        offset += before * words * sizeof(float);
        id -= before;
    }
    return offset;
}

static uint64_t data_size(const SnapshotHeader *header, Precision precision)
{
    SnapshotHeader tried = *header;
    tried.precision = precision;
    return offset_of(&tried, snapshot_count(&tried));
}

static bool infer_precision(SnapshotHeader *header, uint64_t size)
{
    for (header->precision = PRECISION_SINGLE; header->precision <= PRECISION_DOUBLE; header->precision++)
        if (data_size(header, header->precision) == size)
            return true;
    return false;
}

static bool refuse_size(const char *path, const SnapshotHeader *header, uint64_t size, Failure *failure)
{
    uint64_t sizes[PRECISION_DOUBLE + 1];
    for (Precision precision = PRECISION_SINGLE; precision <= PRECISION_DOUBLE; precision++)
        sizes[precision] = HEADER_SIZE + data_size(header, precision);
    const char *cause = "truncated, or has stray bytes";
    if (size < sizes[PRECISION_SINGLE])
        cause = "truncated";
    else if (size > sizes[PRECISION_DOUBLE])
        cause = "longer than its header says";
    return FAIL(failure,
                "%s: %s: it has %" PRIu64 " bytes, but %" PRIu64 " particles take %" PRIu64 " (%" PRIu64
                " with double positions, %" PRIu64 " with double velocities too)",
                path, cause, size, snapshot_count(header), sizes[0], sizes[1], sizes[2]);
}

/* Returns whether the counts add up. */
static bool set_counts(SnapshotHeader *header, uint32_t total, const uint32_t *counts, uint32_t fifth_bytes)
{
    for (int family = 0; family < FAMILY_COUNT; family++)
        header->counts[family] = counts[family] | (uint64_t)(fifth_bytes >> 8 * (family + 1) & 0xff) << 32;
    return snapshot_count(header) == (total | (uint64_t)(fifth_bytes & 0xff) << 32);
}

static bool decode_header(SnapshotSource *source, const char *bytes, uint64_t size, Failure *failure)
{
    SnapshotHeader *header = &source->header;
    ByteReader reader = {bytes, take_u32(&(ByteReader){bytes + 12, true}) == DIMENSIONS};
    header->format = reader.big_endian ? FORMAT_TIPSY : FORMAT_NATIVE;
    header->time = take_f64(&reader);
    uint32_t total = take_u32(&reader), counts[FAMILY_COUNT];
    if (take_u32(&reader) != DIMENSIONS)
        return FAIL(
            failure,
            "%s: not a tipsy or HDF5 snapshot: the header does not say 3 dimensions in either byte order",
            source->path);
    if (!isfinite(header->time))
        return FAIL(failure, "%s: the time in the header is NaN or infinite", source->path);
    for (int family = 0; family < FAMILY_COUNT; family++)
        counts[family] = take_u32(&reader);
    uint32_t last_word = take_u32(&reader);

    source->tipsy_header_size = HEADER_SIZE;
    SnapshotHeader wide = *header;
    bool wide_adds_up = set_counts(&wide, total, counts, last_word);
    if (wide_adds_up && infer_precision(&wide, size - HEADER_SIZE)) {
        *header = wide;
        return true;
    }
    /* Many programs leave anything in the padding. */
    if (!set_counts(header, total, counts, 0) && !wide_adds_up)
        return FAIL(failure,
                    "%s: inconsistent header: %" PRIu32 " gas, %" PRIu32 " dark and %" PRIu32
                    " star particles do not add up to %" PRIu32,
                    source->path, counts[FAMILY_GAS], counts[FAMILY_DARK], counts[FAMILY_STAR], total);
    if (snapshot_count(header) == total && infer_precision(header, size - HEADER_SIZE))
        return true;
    /* Without padding the last word is the first mass. If that is 0, a padded file has lost four bytes. */
    source->tipsy_header_size = UNPADDED_HEADER_SIZE;
    if (snapshot_count(header) == total && (last_word != 0 || total == 0) &&
        infer_precision(header, size - UNPADDED_HEADER_SIZE))
        return true;
    return refuse_size(source->path, wide_adds_up ? &wide : header, size, failure);
}

static bool open_tipsy(SnapshotSource *source, Failure *failure)
{
    File file;
    uint64_t size;
    if (!file_open(&file, source->path, &size, failure))
        return false;
    char bytes[HEADER_SIZE] = {0};
    bool ok = size >= UNPADDED_HEADER_SIZE
                  ? file_read(&file, bytes, size < HEADER_SIZE ? size : HEADER_SIZE, 0, failure)
                  : FAIL(failure, "%s: truncated: it has %" PRIu64 " bytes, but a tipsy header takes %d",
                         source->path, size, HEADER_SIZE);
    return file_close(&file, ok, failure) && decode_header(source, bytes, size, failure);
}

static inline void take_vector(ByteReader *reader, bool doubles, double vector[3])
{
    for (int axis = 0; axis < 3; axis++)
        vector[axis] = doubles ? take_f64(reader) : take_f32(reader);
}

static void take_record(ByteReader *reader, Family family, Precision precision, Record *record)
{
    record->traits.mass = take_f32(reader);
    take_vector(reader, precision >= PRECISION_DOUBLE_POSITIONS, record->position);
    take_vector(reader, precision == PRECISION_DOUBLE, record->velocity);
    for (int other = 0; other < 2 && other < other_counts[family]; other++)
        record->traits.others[other] = take_f32(reader);
    record->traits.softening = take_f32(reader);
    if (other_counts[family] > 2)
        record->traits.others[2] = take_f32(reader);
    record->potential = take_f32(reader);
}

typedef struct {
    const SnapshotSource *source;
    File file;
} Input;

static bool decode_records(void *state, uint64_t first, size_t count, Record *records, Failure *failure)
{
    const Input *input = state;
    const SnapshotHeader *header = &input->source->header;
    uint64_t offset = offset_of(header, first);
    size_t size = offset_of(header, first + count) - offset;
    char *bytes = allocate(size, 1);
    bool ok = file_read(&input->file, bytes, size, input->source->tipsy_header_size + offset, failure);
    ByteReader reader = {bytes, header->format == FORMAT_TIPSY};
    Family family = family_of(header, first);
    for (size_t i = 0; ok && i < count; i++)
        take_record(&reader, family, header->precision, &records[i]);
    free(bytes);
    return ok;
}

static bool read_tipsy(const Reading *reading, Span ids, Failure *failure)
{
    Input input = {.source = reading->source};
    uint64_t size;
    if (!file_open(&input.file, input.source->path, &size, failure))
        return false;
    bool ok = true;
    for (Family family = 0; ok && family < FAMILY_COUNT; family++)
        ok = reading_decode(reading, span_overlap(ids, family_span(&input.source->header, family)),
                            decode_records, &input, failure);
    return file_close(&input.file, ok, failure);
}

static ArrayLayout layout_of(const SnapshotDraft *draft, Field field)
{
    uint64_t count = snapshot_count(&draft->header);
    ArrayLayout layout = {count, field_components(field), draft->style.binary_arrays,
                          draft->style.format == FORMAT_NATIVE, 0};
    if (field == FIELD_LABEL)
        layout.largest_whole = draft->header.has_labels ? UINT64_MAX : count;
    return layout;
}

/* The snapshot gets its name last, so whoever sees it finds its arrays too. */
static bool finish_files(const SnapshotDraft *draft, FieldSet arrays, bool ok, Failure *failure)
{
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (arrays & FIELD_BIT(field)) {
            Draft array = draft_beside(&draft->draft, tipsy_array_suffixes[field]);
            ok = draft_finish(&array, ok, failure);
        }
    return draft_finish(&draft->draft, ok, failure);
}

static bool begin_tipsy(SnapshotDraft *draft, const char *path, Failure *failure)
{
    const SnapshotHeader *header = &draft->header;
    uint64_t total = snapshot_count(header);
    if (total >> COUNT_BITS)
        return FAIL(failure, "%s: a tipsy snapshot holds at most 2^%d - 1 particles", path, COUNT_BITS);
    char bytes[HEADER_SIZE];
    ByteWriter writer = {bytes, header->format == FORMAT_TIPSY};
    put_f64(&writer, header->time);
    put_u32(&writer, (uint32_t)total);
    put_u32(&writer, DIMENSIONS);
    uint32_t fifth_bytes = (uint32_t)(total >> 32);
    for (int family = 0; family < FAMILY_COUNT; family++) {
        put_u32(&writer, (uint32_t)header->counts[family]);
        fifth_bytes |= (uint32_t)(header->counts[family] >> 32) << 8 * (family + 1);
    }
    put_u32(&writer, fifth_bytes);
    if (!draft_begin(&draft->draft, path, bytes, sizeof bytes, failure))
        return false;
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (!(draft->style.arrays & FIELD_BIT(field)))
            continue;
        Draft named = draft_beside(&draft->draft, tipsy_array_suffixes[field]), array;
        ArrayLayout layout = layout_of(draft, field);
        if (!array_begin(&array, named.path, &layout, failure))
            return finish_files(draft, draft->style.arrays & (FIELD_BIT(field) - 1), false, failure);
    }
    return true;
}

/* The positions' file is the snapshot. */
static File *file_for(Writer *writer, Field field)
{
    return &writer->files[0][field];
}

static bool attach_tipsy(Writer *writer, Failure *failure)
{
    const SnapshotDraft *draft = writer->draft;
    Draft *arrays = writer->kept = allocate(FIELD_COUNT, sizeof *arrays);
    bool ok = draft_open(&draft->draft, file_for(writer, FIELD_POSITION), failure);
    for (Field field = 0; ok && field < FIELD_COUNT; field++)
        if (draft->style.arrays & FIELD_BIT(field)) {
            arrays[field] = draft_beside(&draft->draft, tipsy_array_suffixes[field]);
            ok = draft_open(&arrays[field], file_for(writer, field), failure);
        }
    return ok;
}

static bool detach_tipsy(Writer *writer, bool ok, Failure *)
{
    free(writer->kept);
    return ok;
}

/* Returns whether the values fit. */
static inline bool put_vector(ByteWriter *writer, bool doubles, const double vector[3])
{
    bool fits = true;
    for (int axis = 0; axis < 3; axis++) {
        fits &= fabs(vector[axis]) <= (doubles ? DBL_MAX : FLT_MAX);
        if (doubles)
            put_f64(writer, vector[axis]);
        else
            put_f32(writer, (float)vector[axis]);
    }
    return fits;
}

/* Returns what overflowed, if anything did. */
static const char *put_record(ByteWriter *writer, Family family, Precision precision, const Record *record)
{
    put_f32(writer, record->traits.mass);
    if (!put_vector(writer, precision >= PRECISION_DOUBLE_POSITIONS, record->position))
        return "position (see bDoublePos)";
    if (!put_vector(writer, precision == PRECISION_DOUBLE, record->velocity))
        return "velocity (see bDoubleVel)";
    for (int other = 0; other < 2 && other < other_counts[family]; other++)
        put_f32(writer, record->traits.others[other]);
    put_f32(writer, record->traits.softening);
    if (other_counts[family] > 2)
        put_f32(writer, record->traits.others[2]);
    put_f32(writer, record->potential);
    return isfinite(record->potential) ? NULL : "potential";
}

static bool put_records(Writer *writer, Span ids, const Record *records, Failure *failure)
{
    const SnapshotHeader *header = &writer->draft->header;
    const File *file = file_for(writer, FIELD_POSITION);
    uint64_t offset = offset_of(header, ids.first);
    size_t size = offset_of(header, ids.first + ids.count) - offset;
    char *bytes = allocate(size, 1);
    ByteWriter cursor = {bytes, header->format == FORMAT_TIPSY};
    bool ok = true;
    for (size_t i = 0; ok && i < ids.count; i++) {
        const char *overflow =
            put_record(&cursor, family_of(header, ids.first + i), header->precision, &records[i]);
        if (overflow)
            ok = FAIL(failure, "%s: the %s of particle %" PRIu64 " is too large for the file's precision",
                      file->path, overflow, ids.first + i);
    }
    ok = ok && file_write(file, bytes, size, HEADER_SIZE + offset, failure);
    free(bytes);
    for (Field field = 0; ok && field < RECORD_FIELD_COUNT; field++)
        if (writer->draft->style.arrays & FIELD_BIT(field))
            ok = writer_put_field(writer, field, ids, records, failure);
    return ok;
}

static bool put_array(Writer *writer, Field field, Span ids, Value *values, Failure *failure)
{
    /* An array covers every family. */
    for (size_t i = 0; !family_has(FAMILY_DARK, field) && i < ids.count; i++)
        if (!family_has(family_of(&writer->draft->header, ids.first + i), field))
            values[i].real = 0;
    ArrayLayout layout = layout_of(writer->draft, field);
    return array_write(file_for(writer, field), &layout, ids.first, ids.count, values, failure);
}

static bool finish_tipsy(const SnapshotDraft *draft, bool ok, Failure *failure)
{
    return finish_files(draft, draft->style.arrays, ok, failure);
}

const Codec tipsy_codec = {
    .open = open_tipsy,
    .read = read_tipsy,
    .begin = begin_tipsy,
    .attach = attach_tipsy,
    .put_records = put_records,
    .put_field = put_array,
    .detach = detach_tipsy,
    .finish = finish_tipsy,
};
