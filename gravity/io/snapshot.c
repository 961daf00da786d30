#include "io/format.h"

#include "io/chunks.h"
#include "io/memory.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

static const struct {
    const char *name, *title, *suffix;
    const Codec *codec;
    bool holds_frame;
} formats[FORMAT_COUNT] = {
    [FORMAT_TIPSY] = {"tipsy", "standard tipsy", "", &tipsy_codec, false},
    [FORMAT_NATIVE] = {"native", "native tipsy", "", &tipsy_codec, false},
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

bool snapshot_open(SnapshotSource *source, const char *path, Failure *failure)
{
    *source = (SnapshotSource){0};
    if (snprintf(source->path, sizeof source->path, "%s", path) >= PATH_MAX)
        return FAIL(failure, "%.60s...: the name is too long", path);
    return tipsy_codec.open(source, failure);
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
        ok = record_check(&records[i], family, first + i, source->path, failure);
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

size_t snapshot_suffixes(const OutputStyle *style, const char *suffixes[MOST_SUFFIXES])
{
    size_t count = 0;
    suffixes[count++] = formats[style->format].suffix;
    for (Field field = 0; formats[style->format].codec == &tipsy_codec && field < FIELD_COUNT; field++)
        if (style->arrays & FIELD_BIT(field))
            suffixes[count++] = tipsy_array_suffixes[field];
    return count;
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
    return codec_of(draft)->begin(draft, path, failure);
}

bool snapshot_finish(const SnapshotDraft *draft, bool ok, Failure *failure)
{
    return codec_of(draft)->finish(draft, ok, failure);
}

bool writer_attach(File *file, const Draft *draft, Failure *failure)
{
    File opened;
    if (!draft_open(draft, &opened, failure))
        return false;
    *file = (File){opened.descriptor, duplicate(draft->path, strlen(draft->path) + 1, 1)};
    return true;
}

Writer *writer_open(const SnapshotDraft *draft, Failure *failure)
{
    Writer *writer = allocate(1, sizeof *writer);
    writer->draft = draft;
    if (codec_of(draft)->attach(writer, failure))
        return writer;
    writer_close(writer, false, failure);
    return NULL;
}

bool writer_put(Writer *writer, uint64_t first, size_t count, const Record *records, Failure *failure)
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

bool writer_close(Writer *writer, bool ok, Failure *failure)
{
    for (Family family = 0; family < FAMILY_COUNT; family++)
        for (Field field = 0; field < FIELD_COUNT; field++) {
            File *file = &writer->files[family][field];
            if (!file->path)
                continue;
            /* The driver's flush reaches only the cache of its own host. */
            ok = ok && (draft_is_local(&writer->draft->draft) || file_flush(file, failure));
            ok = file_close(file, ok, failure);
            free((char *)file->path);
        }
    free(writer);
    return ok;
}

bool snapshot_write(const char *path, const SnapshotHeader *header, const OutputStyle *style,
                    SnapshotFill *fill, void *context, Failure *failure)
{
    SnapshotDraft draft;
    if (!snapshot_begin(&draft, path, header, style, failure))
        return false;
    Writer *writer = writer_open(&draft, failure);
    bool ok = writer && writer_close(writer, fill(context, writer, failure), failure);
    return snapshot_finish(&draft, ok, failure);
}
