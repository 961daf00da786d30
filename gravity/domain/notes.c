#include "domain/notes.h"

#include "io/chunks.h"
#include "io/memory.h"

typedef struct {
    Slice *slice;
    const Note *notes;
} Filing;

static bool file_chunk(void *context, size_t first, size_t count, Failure *)
{
    const Filing *filing = context;
    for (const Note *note = filing->notes + first; note < filing->notes + first + count; note++)
        filing->slice->notes[note->id - filing->slice->first] = *note;
    return true;
}

void slice_take_notes(Slice *slice, const Note *notes, size_t count)
{
    if (!slice->notes)
        slice->notes = whim_buffer_alloc(slice->count * sizeof *notes);
    for_each_chunk(count, file_chunk, &(Filing){slice, notes}, &(Failure){});
    slice->note_count += count;
}

void slice_drop_notes(Slice *slice)
{
    whim_buffer_free(slice->notes);
    slice->notes = nullptr;
    slice->note_count = 0;
}

bool slice_put_densities(const Slice *slice, const SnapshotDraft *draft, Writer *writer, size_t first,
                         size_t count, Failure *failure)
{
    static const Field fields[] = {FIELD_DENSITY, FIELD_SMOOTHING};
    bool ok = true;
    for (const Field *field = fields; ok && field < fields + 2; field++) {
        if (!(draft->style.arrays & FIELD_BIT(*field)))
            continue;
        float *values = allocate(count, sizeof *values);
        const Note *notes = slice->notes + first;
        for (size_t i = 0; i < count; i++)
            values[i] = *field == FIELD_DENSITY ? notes[i].density : notes[i].smoothing_length;
        ok = writer_put_array(writer, *field, slice->first + first, count, values, failure);
        free(values);
    }
    return ok;
}

typedef struct {
    const Slice *slice;
    const ArrayLayout *layout;
    File file;
} Writing;

static bool write_halo_chunk(void *context, size_t first, size_t count, Failure *failure)
{
    const Writing *writing = context;
    Value *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i].whole = writing->slice->notes[first + i].halo;
    bool ok =
        array_write(&writing->file, writing->layout, writing->slice->first + first, count, values, failure);
    free(values);
    return ok;
}

bool slice_write_halos(const Slice *slice, const Draft *draft, const ArrayLayout *layout, Failure *failure)
{
    Writing writing = {.slice = slice, .layout = layout};
    if (!draft_open(draft, &writing.file, failure))
        return false;
    bool ok = for_each_chunk(slice->count, write_halo_chunk, &writing, failure) &&
              (draft_is_local(draft) || file_flush(&writing.file, failure));
    return file_close(&writing.file, ok, failure);
}
