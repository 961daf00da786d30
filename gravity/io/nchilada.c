/* NChilada snapshots: a folder with a folder for each family, and in that a big-endian file for each field.
 * A file has a header, the least and the greatest value, and then the values, unless all are equal. */
#include "io/format.h"

#include "io/bytes.h"
#include "io/column.h"
#include "io/memory.h"

#include <dirent.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC = 1062053, HEADER_SIZE = 28, FIRST_TYPE_CODE = 5 }; /* the codes go on as NumberType does */

/* ChaNGa uses the short names for files, and pynbody knows the long ones from description.xml. */
static const struct {
    const char *file, *attribute;
} names[FIELD_COUNT] = {
    [FIELD_MASS] = {"mass", "mass"},
    [FIELD_POSITION] = {"pos", "position"},
    [FIELD_VELOCITY] = {"vel", "velocity"},
    [FIELD_SOFTENING] = {"soft", "soft"},
    [FIELD_GAS_DENSITY] = {"GasDensity", "GasDensity"},
    [FIELD_TEMPERATURE] = {"temperature", "temperature"},
    [FIELD_GAS_METALS] = {"metals", "metals"},
    [FIELD_STAR_METALS] = {"metals", "metals"},
    [FIELD_FORMATION_TIME] = {"timeform", "timeform"},
    [FIELD_POTENTIAL] = {"pot", "potential"},
    [FIELD_LABEL] = {"iord", "iord"},
    [FIELD_ACCELERATION] = {"acc", "acc"},
    [FIELD_DENSITY] = {"den", "den"},
    [FIELD_SMOOTHING] = {"smoothlength", "smoothlength"},
    [FIELD_SOUND_SPEED] = {"c", "c"},
    [FIELD_PRESSURE] = {"pres", "pres"},
    [FIELD_HEATING] = {"PdV", "PdV"},
    [FIELD_DIVERGENCE] = {"divv", "divv"},
    [FIELD_LIMITER] = {"BSw", "BSw"},
};

typedef struct {
    char text[PATH_MAX + 32];
} FieldPath;

static FieldPath path_within(const char *folder, Family family, const char *name)
{
    FieldPath path;
    snprintf(path.text, sizeof path.text, "%s/%s/%s", folder, family_names[family], name);
    return path;
}

/* The extremes come first in a column. */
enum { FIRST_PARTICLE = 2 };

typedef struct {
    FieldPath path;
    File file; /* has no path if the field is absent */
    Column column;
    double time;
    uint64_t count;
    bool is_constant;
} FieldFile;

static bool decode_header(FieldFile *input, Field field, uint64_t size, Failure *failure)
{
    const char *path = input->path.text;
    char bytes[HEADER_SIZE] = {};
    if (size >= HEADER_SIZE && !file_read(&input->file, bytes, sizeof bytes, 0, failure))
        return false;
    ByteReader reader = {bytes, true};
    if (take_u32(&reader) != MAGIC)
        return FAIL(failure, "%s: not an NChilada field, or truncated", path);
    input->time = take_f64(&reader);
    input->count = take_u64(&reader);
    uint32_t components = take_u32(&reader);
    uint32_t type = take_u32(&reader) - FIRST_TYPE_CODE;
    if (components != field_components(field) || type > NUMBER_F64 || !number_suits(type, field))
        return FAIL(failure, "%s: has %" PRIu32 " components of type %" PRIu32 ", which is no %s", path,
                    components, type + FIRST_TYPE_CODE, field_noun(field));
    if (!isfinite(input->time))
        return FAIL(failure, "%s: the time in the header is NaN or infinite", path);
    input->column = (Column){HEADER_SIZE, type, true};
    uint64_t entry_size = components * number_size(type);
    bool is_countable = input->count <= MOST_IN_A_SNAPSHOT;
    if (is_countable && size == HEADER_SIZE + (FIRST_PARTICLE + input->count) * entry_size)
        return true;
    Value extremes[2 * 3];
    input->is_constant = is_countable && size == HEADER_SIZE + FIRST_PARTICLE * entry_size &&
                         column_read(&input->file, &input->column, field, 0, 2, extremes, failure) &&
                         memcmp(extremes, extremes + components, components * sizeof(uint64_t)) == 0;
    return input->is_constant ||
           FAIL(failure,
                "%s: truncated, or has stray bytes: its %" PRIu64 " bytes do not fit %" PRIu64 " particles",
                path, size, input->count);
}

static bool open_field(FieldFile *input, const char *folder, Family family, Field field, Failure *failure)
{
    input->path = path_within(folder, family, names[field].attribute);
    if (access(input->path.text, F_OK) != 0)
        input->path = path_within(folder, family, names[field].file);
    if (field > FIELD_VELOCITY && access(input->path.text, F_OK) != 0)
        return true;
    uint64_t size;
    File file;
    if (!file_open(&file, input->path.text, &size, failure))
        return false;
    input->file = file;
    return decode_header(input, field, size, failure);
}

typedef struct {
    uint64_t first_id;
    FieldFile fields[RECORD_FIELD_COUNT];
} FamilyFiles;

static bool close_family(FamilyFiles *files, bool ok, Failure *failure)
{
    for (Field field = 0; field < RECORD_FIELD_COUNT; field++)
        if (files->fields[field].file.path)
            ok = file_close(&files->fields[field].file, ok, failure);
    free(files);
    return ok;
}

static FamilyFiles *open_family(const char *folder, Family family, Failure *failure)
{
    FamilyFiles *files = allocate(1, sizeof *files);
    const FieldFile *masses = &files->fields[FIELD_MASS];
    bool ok = true;
    for (Field field = 0; ok && field < RECORD_FIELD_COUNT; field++) {
        FieldFile *input = &files->fields[field];
        ok = !family_has(family, field) || open_field(input, folder, family, field, failure);
        if (ok && input->file.path && input->count != masses->count)
            ok = FAIL(failure, "%s: has %" PRIu64 " particles, but %s has %" PRIu64, input->path.text,
                      input->count, masses->path.text, masses->count);
    }
    if (ok)
        return files;
    close_family(files, false, failure);
    return nullptr;
}

static bool open_nchilada(SnapshotSource *source, Failure *failure)
{
    SnapshotHeader *header = &source->header;
    *header = (SnapshotHeader){.format = FORMAT_NCHILADA, .has_labels = true};
    bool has_family = false;
    for (Family family = 0; family < FAMILY_COUNT; family++) {
        if (access(path_within(source->path, family, "").text, F_OK) != 0)
            continue;
        FamilyFiles *files = open_family(source->path, family, failure);
        if (!files)
            return false;
        const FieldFile *fields = files->fields;
        has_family = true;
        header->time = fields[FIELD_POSITION].time;
        header->counts[family] = fields[FIELD_POSITION].count;
        header->has_labels &= fields[FIELD_LABEL].file.path != nullptr;
        source->lacks_softening |= !fields[FIELD_SOFTENING].file.path;
        source->lacks_temperature |= family == FAMILY_GAS && !fields[FIELD_TEMPERATURE].file.path;
        header->precision =
            precision_holding(header->precision, fields[FIELD_POSITION].column.type == NUMBER_F64,
                              fields[FIELD_VELOCITY].column.type == NUMBER_F64);
        if (!close_family(files, true, failure))
            return false;
    }
    return has_family ||
           FAIL(failure, "%s: is a directory, but not an NChilada snapshot: it has no gas, dark or star",
                source->path);
}

static bool decode_field(void *state, Field field, uint64_t first, size_t count, Value *values,
                         bool *is_there, Failure *failure)
{
    const FamilyFiles *files = state;
    const FieldFile *input = &files->fields[field];
    *is_there = input->file.path != nullptr;
    if (!*is_there)
        return true;
    if (!input->is_constant)
        return column_read(&input->file, &input->column, field, FIRST_PARTICLE + first - files->first_id,
                           count, values, failure);
    if (!column_read(&input->file, &input->column, field, 0, 1, values, failure))
        return false;
    for (size_t i = field_components(field); i < count * field_components(field); i++)
        values[i] = values[i - field_components(field)];
    return true;
}

static bool read_nchilada(const Reading *reading, Span ids, Failure *failure)
{
    for (Family family = 0; family < FAMILY_COUNT; family++) {
        Span all = family_span(&reading->source->header, family);
        Span part = span_overlap(ids, all);
        if (part.count == 0)
            continue;
        FamilyFiles *files = open_family(reading->source->path, family, failure);
        if (!files)
            return false;
        files->first_id = all.first;
        if (!close_family(files, reading_decode_fields(reading, part, decode_field, files, failure), failure))
            return false;
    }
    return true;
}

/* An empty snapshot keeps its time in an empty family. */
static bool is_written(const SnapshotDraft *draft, Family family, Field field)
{
    const SnapshotHeader *header = &draft->header;
    return (header->counts[family] || (family == FAMILY_DARK && snapshot_count(header) == 0)) &&
           draft_has_field(draft, family, field);
}

static Column column_of(const SnapshotDraft *draft, Field field)
{
    NumberType real = is_double(draft->style.precision, field) ? NUMBER_F64 : NUMBER_F32;
    return (Column){HEADER_SIZE, field == FIELD_LABEL ? NUMBER_I64 : real, true};
}

static bool create_field(const SnapshotDraft *draft, Family family, Field field, Failure *failure)
{
    char bytes[HEADER_SIZE];
    ByteWriter writer = {bytes, true};
    put_u32(&writer, MAGIC);
    put_f64(&writer, draft->header.time);
    put_u64(&writer, draft->header.counts[family]);
    put_u32(&writer, (uint32_t)field_components(field));
    put_u32(&writer, FIRST_TYPE_CODE + column_of(draft, field).type);
    return file_create(path_within(draft->draft.temporary_path, family, names[field].file).text,
                       draft->draft.path, bytes, sizeof bytes, failure);
}

static bool create_fields(const SnapshotDraft *draft, Failure *failure)
{
    const Draft *folder = &draft->draft;
    char text[FAMILY_COUNT * FIELD_COUNT * 96];
    char *end = stpcpy(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<simulation>\n");
    for (Family family = 0; family < FAMILY_COUNT; family++) {
        if (!is_written(draft, family, FIELD_POSITION))
            continue;
        if (mkdir(path_within(folder->temporary_path, family, "").text, 0777) != 0)
            return FAIL_ERRNO(failure, folder->path, "write");
        end += sprintf(end, "  <family name=\"%s\">\n", family_names[family]);
        for (Field field = 0; field < FIELD_COUNT; field++) {
            if (!is_written(draft, family, field))
                continue;
            if (!create_field(draft, family, field, failure))
                return false;
            end += sprintf(end, "    <attribute name=\"%s\" link=\"%s/%s\"/>\n", names[field].attribute,
                           family_names[family], names[field].file);
        }
        end = stpcpy(end, "  </family>\n");
    }
    end = stpcpy(end, "</simulation>\n");
    FieldPath path;
    snprintf(path.text, sizeof path.text, "%s/description.xml", folder->temporary_path);
    return file_create(path.text, folder->path, text, (size_t)(end - text), failure);
}

static bool begin_nchilada(SnapshotDraft *draft, const char *path, Failure *failure)
{
    return draft_begin_folder(&draft->draft, path, failure) &&
           (create_fields(draft, failure) || draft_finish(&draft->draft, false, failure));
}

typedef struct {
    uint64_t count;
    Value low[3], high[3];
} Range;

/* Each writer leaves those of its particles in a file, for the driver to merge and remove. */
typedef struct {
    Range of[FAMILY_COUNT][FIELD_COUNT];
} Extremes;

static const char extremes_prefix[] = "extremes-";

typedef struct {
    pthread_mutex_t lock;
    Extremes extremes;
} Kept;

static bool is_less(Field field, Value one, Value other)
{
    /* Equal reals go by their bits, so that the sign of a zero does not depend on the order of writing. */
    if (field == FIELD_LABEL || one.real == other.real)
        return (int64_t)one.whole < (int64_t)other.whole;
    return one.real < other.real;
}

static inline void range_widen(Range *range, Field field, size_t components, const Value *low,
                               const Value *high, uint64_t count)
{
    for (size_t i = 0; count && i < components; i++) {
        if (range->count == 0 || is_less(field, low[i], range->low[i]))
            range->low[i] = low[i];
        if (range->count == 0 || is_less(field, range->high[i], high[i]))
            range->high[i] = high[i];
    }
    range->count += count;
}

static void range_merge(Range *into, const Range *from, Field field)
{
    range_widen(into, field, field_components(field), from->low, from->high, from->count);
}

static bool attach_nchilada(Writer *writer, Failure *failure)
{
    const SnapshotDraft *draft = writer->draft;
    writer->kept = duplicate(&(Kept){.lock = PTHREAD_MUTEX_INITIALIZER}, 1, sizeof(Kept));
    for (Family family = 0; family < FAMILY_COUNT; family++)
        for (Field field = 0; field < FIELD_COUNT; field++)
            if (is_written(draft, family, field) &&
                !file_reopen(&writer->files[family][field],
                             path_within(draft->draft.temporary_path, family, names[field].file).text,
                             draft->draft.path, failure))
                return false;
    return true;
}

static bool put_field(Writer *writer, Field field, Span ids, Value *values, Failure *failure)
{
    Column column = column_of(writer->draft, field);
    size_t components = field_components(field);
    for (Family family = 0; family < FAMILY_COUNT; family++) {
        Span all = family_span(&writer->draft->header, family);
        Span part = span_overlap(ids, all);
        if (part.count == 0 || !family_has(family, field))
            continue;
        const Value *own = values + (part.first - ids.first) * components;
        if (!column_write(&writer->files[family][field], &column, field,
                          FIRST_PARTICLE + part.first - all.first, part.count, own, part.first, failure))
            return false;
        Range range = {};
        for (size_t i = 0; i < part.count; i++)
            range_widen(&range, field, components, own + i * components, own + i * components, 1);
        Kept *kept = writer->kept;
        pthread_mutex_lock(&kept->lock);
        range_merge(&kept->extremes.of[family][field], &range, field);
        pthread_mutex_unlock(&kept->lock);
    }
    return true;
}

static bool detach_nchilada(Writer *writer, bool ok, Failure *failure)
{
    Kept *kept = writer->kept;
    const Draft *folder = &writer->draft->draft;
    FieldPath path;
    snprintf(path.text, sizeof path.text, "%s/%sXXXXXX", folder->temporary_path, extremes_prefix);
    File file = {ok ? mkstemp(path.text) : -1, folder->path};
    if (ok && file.descriptor < 0)
        ok = FAIL_ERRNO(failure, folder->path, "write");
    ok = ok &&
         file_close(&file, file_write(&file, &kept->extremes, sizeof kept->extremes, 0, failure), failure);
    pthread_mutex_destroy(&kept->lock);
    free(kept);
    return ok;
}

static bool take_extremes(Extremes *all, const char *path, Failure *failure)
{
    File file;
    uint64_t size;
    Extremes some;
    if (!file_open(&file, path, &size, failure) ||
        !file_close(&file, file_read(&file, &some, sizeof some, 0, failure), failure))
        return false;
    for (Family family = 0; family < FAMILY_COUNT; family++)
        for (Field field = 0; field < FIELD_COUNT; field++)
            range_merge(&all->of[family][field], &some.of[family][field], field);
    return unlink(path) == 0 || FAIL_ERRNO(failure, path, "remove");
}

static bool gather_extremes(const Draft *folder, Extremes *extremes, Failure *failure)
{
    DIR *listing = opendir(folder->temporary_path);
    if (!listing)
        return FAIL_ERRNO(failure, folder->path, "write");
    bool ok = true;
    for (const struct dirent *entry = readdir(listing); ok && entry; entry = readdir(listing)) {
        char path[PATH_MAX + NAME_MAX + 2];
        snprintf(path, sizeof path, "%s/%s", folder->temporary_path, entry->d_name);
        if (strncmp(entry->d_name, extremes_prefix, strlen(extremes_prefix)) == 0)
            ok = take_extremes(extremes, path, failure);
    }
    closedir(listing);
    return ok;
}

static bool put_range(const SnapshotDraft *draft, Family family, Field field, const Range *range,
                      Failure *failure)
{
    const Draft *folder = &draft->draft;
    if (range->count != draft->header.counts[family])
        return FAIL(failure, "%s: got the %s of %" PRIu64 " %s particles instead of %" PRIu64, folder->path,
                    field_noun(field), range->count, family_names[family], draft->header.counts[family]);
    Column column = column_of(draft, field);
    File file;
    if (!file_reopen(&file, path_within(folder->temporary_path, family, names[field].file).text, folder->path,
                     failure))
        return false;
    bool ok = column_write(&file, &column, field, 0, 1, range->low, 0, failure) &&
              column_write(&file, &column, field, 1, 1, range->high, 0, failure);
    return file_close(&file, ok, failure);
}

static bool finish_nchilada(const SnapshotDraft *draft, bool ok, Failure *failure)
{
    Extremes extremes = {};
    ok = ok && gather_extremes(&draft->draft, &extremes, failure);
    for (Family family = 0; family < FAMILY_COUNT; family++)
        for (Field field = 0; ok && field < FIELD_COUNT; field++)
            ok = !is_written(draft, family, field) ||
                 put_range(draft, family, field, &extremes.of[family][field], failure);
    return draft_finish(&draft->draft, ok, failure);
}

const Codec nchilada_codec = {
    .open = open_nchilada,
    .read = read_nchilada,
    .begin = begin_nchilada,
    .attach = attach_nchilada,
    .put_records = writer_put_fields,
    .put_field = put_field,
    .detach = detach_nchilada,
    .finish = finish_nchilada,
};
