/* Whatever whimgrav stores must come back: snapshots in every format, arrays, parameters and slices. */
#include "property.h"
#include "sim_suites.h"

#include "domain/slice.h"
#include "io/array.h"
#include "io/chunks.h"
#include "io/gadget.h"
#include "io/memory.h"
#include "sim/param_file.h"

#include <ctype.h>
#include <endian.h>

#define SUCCEED(call) ((call) ? (void)0 : ck_abort_msg("seed %d: %s", seed, failure.text))

static Failure failure;

/* The parts of a file are written and read in any order, so each is a random span of those still to do. */
typedef void SpanTask(void *context, Span span);

static void in_random_spans(Span span, int depth, SpanTask *task, void *context)
{
    if (depth == 0 || span.count < 2) {
        task(context, span);
        return;
    }
    uint64_t cut = 1 + below(span.count - 1), first = below(2);
    const Span halves[] = {{span.first, cut}, {span.first + cut, span.count - cut}};
    in_random_spans(halves[first], depth - 1, task, context);
    in_random_spans(halves[!first], depth - 1, task, context);
}

typedef struct {
    SnapshotHeader header;
    OutputStyle style;
    Record *records;
    SnapshotDraft draft;
    SnapshotSource source;
    uint64_t compared;
} Trip;

static Frame draw_frame(void)
{
    Frame frame = {.kiloparsecs = pow(10, between(-3, 6)), .periodic = below(2), .comoving = below(2)};
    frame.solar_masses = pow(10, between(0, 18));
    double side = pow(10, between(-2, 3));
    for (int axis = 0; axis < 3 && frame.periodic; axis++)
        frame.box[axis] = side;
    if (frame.comoving) {
        frame.hubble = between(0.3, 1) * HUBBLE_UNIT * frame_seconds(&frame);
        frame.matter = between(0.2, 1);
        frame.lambda = 1 - frame.matter;
    }
    return frame;
}

static float some_float(void)
{
    return below(20) ? (float)pow(10, between(-6, 6)) : 0;
}

static Record draw_record(const SnapshotHeader *header, uint64_t id)
{
    Record record = {.potential = -some_float(), .label = header->has_labels ? next_bits(&draws) >> 1 : id};
    record.traits.mass = some_float();
    record.traits.softening = some_float();
    for (int axis = 0; axis < 3; axis++) {
        record.position[axis] = between(-1, 1) * header->reach;
        record.velocity[axis] = between(-1, 1) * some_float();
    }
    Family family = family_of(header, id);
    for (int other = 0; other < (family == FAMILY_GAS ? 3 : family == FAMILY_STAR ? 2 : 0); other++)
        record.traits.others[other] = some_float();
    if (family == FAMILY_STAR && header->frame.comoving) {
        Cosmology cosmology = frame_cosmology(&header->frame);
        record.traits.others[1] =
            id % 16 ? 0 : (float)cosmology_age(&cosmology, between(0.01, 1) * header->time);
    }
    return record;
}

static void write_span(void *context, Span span)
{
    const Trip *trip = context;
    Writer *writer = writer_begin(&trip->draft, &failure);
    SUCCEED(writer);
    bool ok = writer_put_records(writer, span.first, span.count, trip->records + span.first, &failure);
    SUCCEED(writer_end(writer, ok, &failure));
}

/* Only HDF5 changes units and moves the origin. Other formats may do nothing but round to their precision. */
static bool is_kept(const Trip *trip, Field field, double written, double found)
{
    bool is_wide = is_double(trip->source.header.precision, field);
    if (!format_holds_frame(trip->style.format))
        return found == (is_wide ? written : (float)written);
    double error = found - written, scale = fabs(written), side = trip->header.frame.box[0];
    if (field == FIELD_POSITION && side > 0)
        error = remainder(error, side);
    if (field == FIELD_POSITION && (side > 0 || trip->style.format == FORMAT_SWIFT))
        scale = 2 * trip->header.reach;
    return fabs(error) <= (is_wide ? 1e-14 : 3 * FLT_EPSILON) * scale;
}

static bool compare_records(void *context, uint64_t first, size_t count, Record *records, Failure *)
{
    Trip *trip = context;
    trip->compared += count;
    for (uint64_t id = first; id < first + count; id++) {
        const Record *written = &trip->records[id], *found = &records[id - first];
        bool counts_from_one = format_holds_frame(trip->style.format) && !trip->header.has_labels;
        REQUIRE(found->label ==
                (trip->style.format <= FORMAT_NATIVE ? id : written->label + counts_from_one));
        for (Field field = 0; field < FIELD_LABEL; field++) {
            Value before[3], after[3];
            field_get(field, written, 1, before);
            field_get(field, found, 1, after);
            bool is_there = family_has(family_of(&trip->header, id), field);
            for (size_t i = 0; is_there && i < field_components(field); i++)
                if (!is_kept(trip, field, before[i].real, after[i].real))
                    ck_abort_msg("seed %d: in %s, the %s of particle %ju went from %.17g to %.17g", seed,
                                 format_name(trip->style.format), field_noun(field), (uintmax_t)id,
                                 before[i].real, after[i].real);
        }
    }
    return true;
}

static void read_span(void *context, Span span)
{
    Trip *trip = context;
    SUCCEED(snapshot_read(&trip->source, span.first, span.count, compare_records, trip, &failure));
}

static bool is_near(double found, double written)
{
    return fabs(found - written) <= 1e-13 * fabs(written);
}

static void compare_headers(const SnapshotHeader *written, const SnapshotHeader *found,
                            const OutputStyle *style)
{
    REQUIRE(found->format == style->format &&
            memcmp(found->counts, written->counts, sizeof found->counts) == 0);
    REQUIRE(found->precision == precision_holding(style->precision, style->format == FORMAT_SWIFT, false));
    if (!format_holds_frame(style->format)) {
        REQUIRE(found->time == written->time);
        return;
    }
    REQUIRE(memcmp(found->type_counts, written->type_counts, sizeof found->type_counts) == 0);
    const Frame *before = &written->frame, *after = &found->frame;
    REQUIRE(is_near(found->time, written->time) && is_near(after->hubble, before->hubble));
    REQUIRE(after->periodic == before->periodic && after->comoving == before->comoving);
    REQUIRE(!before->periodic || is_near(after->box[2], before->box[2]));
    REQUIRE(after->kiloparsecs == before->kiloparsecs && after->solar_masses == before->solar_masses);
    REQUIRE(is_near(after->matter, before->matter) && is_near(after->lambda, before->lambda));
}

/* Any fifteen seeds in a row give each format in each precision. */
PROPERTY(snapshots_survive_every_format)
{
    Trip trip = {
        .style = {(Format)(seed % FORMAT_COUNT), (Precision)(seed % 3), FIELD_BIT(FIELD_LABEL), false}};
    SnapshotHeader *header = &trip.header;
    if (trip.style.format <= FORMAT_NATIVE)
        trip.style.arrays = 0;
    *header = (SnapshotHeader){.frame = draw_frame()};
    header->time = between(0.01, 1);
    header->has_labels = below(2);
    header->reach = header->frame.periodic ? header->frame.box[0] / 2 : pow(10, between(-3, 5));
    for (int type = 0; type < TYPE_COUNT || snapshot_count(header) == 0; type++) {
        uint64_t count = below(2) ? some((size_t)2 * CHUNK_RECORDS) : 0;
        header->type_counts[type % TYPE_COUNT] += count;
        header->counts[family_of_type(type % TYPE_COUNT)] += count;
    }
    Span all = {0, snapshot_count(header)};
    trip.records = allocate(all.count, sizeof(Record));
    for (uint64_t id = 0; id < all.count; id++)
        trip.records[id] = draw_record(header, id);

    SUCCEED(snapshot_begin(&trip.draft, "snapshot", header, &trip.style, &failure));
    in_random_spans(all, (int)below(3), write_span, &trip);
    SUCCEED(snapshot_finish(&trip.draft, true, &failure));
    SUCCEED(snapshot_open(&trip.source, "snapshot", &failure));
    compare_headers(header, &trip.source.header, &trip.style);
    in_random_spans(all, (int)below(3), read_span, &trip);
    REQUIRE(trip.compared == all.count);
    free(trip.records);
}

typedef struct {
    ArrayLayout layout;
    File file;
    Value *values;
} Array;

static void write_values(void *context, Span span)
{
    const Array *array = context;
    SUCCEED(array_write(&array->file, &array->layout, span.first, span.count,
                        array->values + span.first * array->layout.components, &failure));
}

static void save_array(Array *array)
{
    Draft draft;
    SUCCEED(array_begin(&draft, "array", &array->layout, &failure) &&
            draft_open(&draft, &array->file, &failure));
    in_random_spans((Span){0, array->layout.particles}, 3, write_values, array);
    SUCCEED(draft_finish(&draft, file_close(&array->file, true, &failure), &failure));
}

PROPERTY(whole_numbers_survive_an_array)
{
    size_t count = 1 + some(10'000);
    Array array = {{count, 1, seed % 2, seed / 2 % 2, 0}, .values = allocate(count, sizeof(Value))};
    uint64_t largest = array.layout.binary ? some(INT32_MAX - 1) + 1 : next_bits(&draws) >> below(63) | 1;
    array.layout.largest_whole = largest;
    for (size_t i = 0; i < count; i++)
        array.values[i].whole = below(8) ? below(largest) : largest;
    save_array(&array);
    uint64_t *found = allocate(count, sizeof *found);
    SUCCEED(array_read_whole("array", count, found, &failure));
    for (size_t i = 0; i < count; i++)
        REQUIRE(found[i] == array.values[i].whole);
    free(found);
    free(array.values);
}

/* whimgrav never reads reals from an array, so this does as doc/files.md says. */
static uint32_t next_word(FILE *file, const ArrayLayout *layout, bool is_real)
{
    uint32_t word;
    if (layout->binary) {
        REQUIRE(fread(&word, sizeof word, 1, file) == 1);
        return layout->little_endian ? le32toh(word) : be32toh(word);
    }
    char line[64];
    REQUIRE(fgets(line, sizeof line, file));
    memcpy(&word, &(float){strtof(line, nullptr)}, sizeof word);
    return is_real ? word : (uint32_t)strtoul(line, nullptr, 10);
}

PROPERTY(the_bits_of_any_finite_float_survive_an_array)
{
    size_t count = 1 + some(10'000), components = below(2) ? 3 : 1, length = count * components;
    Array array = {{count, components, seed % 2, seed / 2 % 2, 0}, .values = allocate(length, sizeof(Value))};
    float *floats = some_bytes(length * sizeof *floats);
    for (size_t i = 0; i < length; i++)
        array.values[i].real = floats[i] = isfinite(floats[i]) ? floats[i] : -0.0F;
    save_array(&array);
    FILE *file = fopen("array", "rb");
    REQUIRE(file && next_word(file, &array.layout, false) == count);
    for (size_t i = 0; i < length; i++) {
        uint32_t bits;
        memcpy(&bits, &floats[array.layout.binary ? i : i % count * components + i / count], sizeof bits);
        REQUIRE(next_word(file, &array.layout, true) == bits);
    }
    REQUIRE(getc(file) == EOF && fclose(file) == 0);
    free(floats);
    free(array.values);
}

/* As users type it. Returns the value. */
static double print_setting(FILE *file, const ParamSpec *spec, const char *line_end)
{
    static const char *const gaps[] = {"", " ", "\t", "   "}, *const comments[] = {"", "", " # a = 1", "#"};
    double value = spec->type == PARAM_FLAG    ? (double)below(2)
                   : spec->type == PARAM_COUNT ? (double)some(UINT32_MAX)
                                               : pow(10, between(-300, 300));
    value *= spec->type == PARAM_REAL && below(2) ? -1 : 1;
    fputs(PICK(gaps), file);
    for (const char *letter = spec->name; *letter; letter++)
        fputc(below(8) ? *letter : toupper(*letter), file);
    fprintf(file, "%s=", PICK(gaps));
    fputs(PICK(gaps), file);
    fprintf(file, spec->type == PARAM_TEXT ? "\"a #%.17g\"" : "%.17g", value);
    fprintf(file, "%s%s", PICK(comments), line_end);
    fputs(below(4) ? "" : line_end, file);
    return value;
}

static void pack_params(WhimPacker *packer, void *object)
{
    params_pack(packer, object);
}

static void copy_by_packing(WhimPackFunction *pack, void *object, void *copy)
{
    size_t size;
    void *buffer = whim_pack_to_buffer(pack, object, &size);
    whim_unpack(pack, copy, buffer, size);
    whim_buffer_free(buffer);
}

PROPERTY(parameters_survive_a_file_and_a_checkpoint)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    double *values = allocate(param_table_size, sizeof *values);
    bool *is_set = allocate(param_table_size, sizeof *is_set);
    FILE *file = fopen("run.param", "w");
    REQUIRE(file);
    fputs(below(2) ? "" : "\xef\xbb\xbf", file);
    const char *line_end = PICK(line_ends);
    for (size_t lines = 1 + below(500); lines > 0; lines--) {
        size_t i = below(param_table_size);
        values[i] = print_setting(file, &param_table[i], line_end);
        is_set[i] = true;
    }
    REQUIRE(fclose(file) == 0);
    Params *read = params_create(), *restored = params_create();
    SUCCEED(param_file_read(read, "run.param", &failure));
    copy_by_packing(pack_params, read, restored);
    for (size_t i = 0; i < param_table_size; i++) {
        const char *name = param_table[i].name;
        const ParamValue *value = params_get(restored, name);
        char text[64];
        snprintf(text, sizeof text, "a #%.17g", values[i]);
        REQUIRE((value->origin == ORIGIN_FILE) == is_set[i] && !params_differ(read, restored, name));
        REQUIRE(!is_set[i] || (param_table[i].type == PARAM_TEXT ? strcmp(value->text, text) == 0
                                                                 : value->number == values[i]));
    }
    params_destroy(read);
    params_destroy(restored);
    free(values);
    free(is_set);
}

/* Traits that are all alike are packed once, so one odd particle matters, wherever it is. */
PROPERTY(slices_survive_packing)
{
    enum { MOST = 200 };
    for (int trial = 0; trial < 100; trial++) {
        Traits traits[MOST];
        Slice slice = {.count = 1 + some(MOST - 1), .traits = traits}, copy = {};
        slice.first = next_bits(&draws);
        slice.stride = next_bits(&draws);
        size_t size = slice.count * sizeof(Traits);
        slice.labels = below(2) ? some_bytes(slice.count * sizeof(uint64_t)) : nullptr;
        Traits usual = {some_float(), some_float(), {some_float(), some_float(), some_float()}};
        for (size_t i = 0, odd = below(2 * slice.count); i < MOST; i++) {
            traits[i] = usual;
            traits[i].others[2] += i == odd ? 1e6F : 0;
        }
        copy_by_packing(slice_pack, &slice, &copy);
        REQUIRE(copy.first == slice.first && copy.count == slice.count && copy.stride == slice.stride);
        REQUIRE(memcmp(copy.traits, slice.traits, size) == 0 && !copy.labels == !slice.labels);
        REQUIRE(!slice.labels || memcmp(copy.labels, slice.labels, slice.count * sizeof(uint64_t)) == 0);
        free(slice.labels);
        slice_free(&copy);
    }
}

TCase *round_trip_tests(void)
{
    TCase *tests = tcase_create("round_trips");
    tcase_add_checked_fixture(tests, enter_scratch_folder, remove_scratch_folder);
    add_property(tests, snapshots_survive_every_format, 30);
    add_property(tests, whole_numbers_survive_an_array, 8);
    add_property(tests, the_bits_of_any_finite_float_survive_an_array, 8);
    add_property(tests, parameters_survive_a_file_and_a_checkpoint, 8);
    add_property(tests, slices_survive_packing, 4);
    return tests;
}
