#include "io/format.h"

#include "io/chunks.h"
#include "io/memory.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

static const struct {
    const char *name, *title, *suffix;
    const Codec *codec;
    bool holds_frame;
} formats[FORMAT_COUNT] = {
    [FORMAT_TIPSY] = {"tipsy", "standard tipsy", "", &tipsy_codec, false},
    [FORMAT_NATIVE] = {"native", "native tipsy", "", &tipsy_codec, false},
    [FORMAT_NCHILADA] = {"nchilada", "NChilada", "", &nchilada_codec, false},
    [FORMAT_GADGET] = {"gadget", "Gadget HDF5", ".hdf5", &gadget_codec, true},
    [FORMAT_SWIFT] = {"swift", "SWIFT HDF5", ".hdf5", &gadget_codec, true},
};

const char *format_name(Format format)
{
    return formats[format].name;
}

const char *format_title(Format format)
{
    return formats[format].title;
}

const char *format_suffix(Format format)
{
    return formats[format].suffix;
}

bool format_holds_frame(Format format)
{
    return formats[format].holds_frame;
}

bool format_named(const char *name, const char *what, Format *format, Failure *failure)
{
    for (*format = 0; *format < FORMAT_COUNT; ++*format)
        if (strcasecmp(name, formats[*format].name) == 0)
            return true;
    failure_set(failure, "%s is '%s', but must be one of:", what, name);
    for (Format known = 0; known < FORMAT_COUNT; known++)
        failure_append(failure, " %s", formats[known].name);
    return false;
}

/* As in Gadget, a name may leave out the ending. */
static bool find_input(SnapshotSource *source, const char *path, struct stat *status, Failure *failure)
{
    static const char *const endings[] = {"", ".hdf5", ".0.hdf5"};
    size_t length = strlen(path);
    /* A shell completes the name of a folder with a slash. */
    while (length > 1 && path[length - 1] == '/')
        length--;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        if (snprintf(source->path, PATH_MAX, "%.*s%s", (int)length, path, endings[i]) >= PATH_MAX)
            return FAIL(failure, "%.60s...: the name is too long", path);
        if (stat(source->path, status) == 0)
            return true;
    }
    return FAIL_ERRNO(failure, path, "open");
}

bool snapshot_open(SnapshotSource *source, const char *path, Failure *failure)
{
    static const char hdf5_signature[] = "\211HDF\r\n\032\n";
    *source = (SnapshotSource){};
    struct stat status;
    if (!find_input(source, path, &status, failure))
        return false;
    if (S_ISDIR(status.st_mode))
        return nchilada_codec.open(source, failure);
    File file;
    uint64_t size;
    char start[sizeof hdf5_signature] = "";
    size_t length = strlen(hdf5_signature);
    if (!file_open(&file, source->path, &size, failure) ||
        !file_close(&file, size < length || file_read(&file, start, length, 0, failure), failure))
        return false;
    return (strcmp(start, hdf5_signature) == 0 ? gadget_codec : tipsy_codec).open(source, failure);
}

void print_frame(const SnapshotSource *source)
{
    constexpr double megayear = 1e6 * 365.25 * 86400;
    const Frame *frame = &source->header.frame;
    printf("Units:     %.7g kpc, %.7g solar masses, %.7g km/s, %.7g Myr%s\n", frame->kiloparsecs,
           frame->solar_masses, frame_speed(frame) / KILOMETRE, frame_seconds(frame) / megayear,
           source->assumes_units ? " (the file gives none, so Gadget's usual ones are assumed)" : "");
    if (frame->comoving && frame->hubble > 0)
        printf("Cosmology: h = %.7g, Omega = %.7g, Lambda = %.7g\n", frame_little_h(frame), frame->matter,
               frame->lambda);
}

bool snapshot_read(const SnapshotSource *source, uint64_t first, uint64_t count, RecordSink *sink,
                   void *context, Failure *failure)
{
    Reading reading = {source, sink, context};
    return count == 0 || formats[source->header.format].codec->read(&reading, (Span){first, count}, failure);
}

typedef struct {
    const Reading *reading;
    uint64_t first;
    RecordDecoder *decode;
    void *state;
} Decoding;

static bool decode_chunk(void *context, size_t offset, size_t count, Failure *failure)
{
    const Decoding *decoding = context;
    const Reading *reading = decoding->reading;
    const SnapshotSource *source = reading->source;
    uint64_t first = decoding->first + offset;
    Family family = family_of(&source->header, first);
    Record *records = allocate(count, sizeof *records);
    for (size_t i = 0; i < count; i++)
        records[i].label = first + i;
    bool ok = decoding->decode(decoding->state, first, count, records, failure);
    for (size_t i = 0; ok && i < count; i++) {
        ok = record_check(&records[i], family, first + i, source->path, failure) &&
             (family != FAMILY_GAS || !source->evolves_gas ||
              gas_check(&records[i], first + i, source->path, failure));
        if (source->replaces_softening)
            records[i].traits.softening = source->softening;
        /* Makers of initial conditions leave anything here. */
        if (!isfinite(records[i].potential))
            records[i].potential = 0;
    }
    ok = ok && reading->sink(reading->context, first, count, records, failure);
    free(records);
    return ok;
}

bool reading_decode(const Reading *reading, Span ids, RecordDecoder *decode, void *state, Failure *failure)
{
    return for_each_chunk(ids.count, decode_chunk, &(Decoding){reading, ids.first, decode, state}, failure);
}

typedef struct {
    const SnapshotHeader *header;
    FieldDecoder *decode;
    void *state;
} FieldDecoding;

static bool decode_fields(void *state, uint64_t first, size_t count, Record *records, Failure *failure)
{
    const FieldDecoding *decoding = state;
    Value *values = allocate(3 * count, sizeof *values);
    bool ok = true;
    for (Field field = 0; ok && field < RECORD_FIELD_COUNT; field++) {
        bool is_there = false;
        if (family_has(family_of(decoding->header, first), field) &&
            (field != FIELD_LABEL || decoding->header->has_labels))
            ok = decoding->decode(decoding->state, field, first, count, values, &is_there, failure);
        if (ok && is_there)
            field_set(field, values, count, records);
    }
    free(values);
    return ok;
}

bool reading_decode_fields(const Reading *reading, Span ids, FieldDecoder *decode, void *state,
                           Failure *failure)
{
    return reading_decode(reading, ids, decode_fields,
                          &(FieldDecoding){&reading->source->header, decode, state}, failure);
}

size_t snapshot_suffixes(const OutputStyle *style, const char *suffixes[MOST_SUFFIXES])
{
    size_t count = 0;
    suffixes[count++] = formats[style->format].suffix;
    for (Field field = 0; formats[style->format].codec == &tipsy_codec && field < FIELD_COUNT; field++)
        if (style->arrays & FIELD_BIT(field))
            suffixes[count++] = tipsy_array_suffixes[field];
    return count;
}

bool snapshot_check(const SnapshotHeader *header, const OutputStyle *style, Failure *failure)
{
    const Codec *codec = formats[style->format].codec;
    return !codec->check || codec->check(header, failure);
}

bool snapshot_needs_reach(const SnapshotHeader *header, const OutputStyle *style)
{
    return style->format == FORMAT_SWIFT && !header->frame.periodic;
}

bool draft_has_field(const SnapshotDraft *draft, Family family, Field field)
{
    return family_has(family, field) &&
           (field < RECORD_FIELD_COUNT || draft->style.arrays & FIELD_BIT(field));
}

static const Codec *codec_of(const SnapshotDraft *draft)
{
    return formats[draft->style.format].codec;
}

bool snapshot_begin(SnapshotDraft *draft, const char *path, const SnapshotHeader *header,
                    const OutputStyle *style, Failure *failure)
{
    *draft = (SnapshotDraft){.header = *header, .style = *style};
    draft->header.format = style->format;
    draft->header.precision = style->precision;
    return snapshot_check(header, style, failure) && codec_of(draft)->begin(draft, path, failure);
}

bool snapshot_finish(const SnapshotDraft *draft, bool ok, Failure *failure)
{
    return codec_of(draft)->finish(draft, ok, failure);
}

Writer *writer_begin(const SnapshotDraft *draft, Failure *failure)
{
    Writer *writer = allocate(1, sizeof *writer);
    writer->draft = draft;
    if (codec_of(draft)->attach(writer, failure))
        return writer;
    writer_end(writer, false, failure);
    return NULL;
}

bool writer_put_records(Writer *writer, uint64_t first, size_t count, const Record *records, Failure *failure)
{
    return codec_of(writer->draft)->put_records(writer, (Span){first, count}, records, failure);
}

bool writer_put_field(Writer *writer, Field field, Span ids, const Record *records, Failure *failure)
{
    Value *values = allocate(ids.count * field_components(field), sizeof *values);
    field_get(field, records, ids.count, values);
    bool ok = codec_of(writer->draft)->put_field(writer, field, ids, values, failure);
    free(values);
    return ok;
}

bool writer_put_fields(Writer *writer, Span ids, const Record *records, Failure *failure)
{
    for (Field field = 0; field < RECORD_FIELD_COUNT; field++)
        for (Family family = 0; family < FAMILY_COUNT; family++) {
            Span part = span_overlap(ids, family_span(&writer->draft->header, family));
            if (part.count && family_has(family, field) &&
                !writer_put_field(writer, field, part, records + (part.first - ids.first), failure))
                return false;
        }
    return true;
}

bool writer_put_array(Writer *writer, Field field, uint64_t first, size_t count, const float *values,
                      Failure *failure)
{
    size_t length = count * field_components(field);
    Value *widened = allocate(length, sizeof *widened);
    for (size_t i = 0; i < length; i++)
        widened[i].real = values[i];
    bool ok = codec_of(writer->draft)->put_field(writer, field, (Span){first, count}, widened, failure);
    free(widened);
    return ok;
}

bool writer_end(Writer *writer, bool ok, Failure *failure)
{
    for (Family family = 0; family < FAMILY_COUNT; family++)
        for (Field field = 0; field < FIELD_COUNT; field++) {
            File *file = &writer->files[family][field];
            if (!file->path)
                continue;
            /* The driver's flush reaches only the cache of its own host. */
            ok = ok && (draft_is_local(&writer->draft->draft) || file_flush(file, failure));
            ok = file_close(file, ok, failure);
        }
    ok = codec_of(writer->draft)->detach(writer, ok, failure);
    free(writer);
    return ok;
}

bool snapshot_write(const char *path, const SnapshotHeader *header, const OutputStyle *style,
                    SnapshotFill *fill, void *context, Failure *failure)
{
    SnapshotDraft draft;
    if (!snapshot_begin(&draft, path, header, style, failure))
        return false;
    Writer *writer = writer_begin(&draft, failure);
    bool ok = writer && writer_end(writer, fill(context, writer, failure), failure);
    return snapshot_finish(&draft, ok, failure);
}
