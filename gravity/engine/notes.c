/* Sorting notes out by their particles' ids, for those who write the files. */
#include "engine/analysis.h"
#include "engine/state.h"

#include <string.h>

enum { MOST_CHUNKS = 64, LEAST_CHUNK_SIZE = 1 << 16 };

typedef struct {
    const Note *notes;
    size_t count, chunk_size, receivers;
    uint64_t stride;
    size_t *places; /* for each chunk and receiver: first a count, then where the next note goes */
    Parcel *parcels;
} Post;

static void count_chunk(void *context, size_t chunk)
{
    const Post *post = context;
    size_t *counts = post->places + chunk * post->receivers;
    memset(counts, 0, post->receivers * sizeof *counts);
    for (size_t at = chunk * post->chunk_size; at < LESSER((chunk + 1) * post->chunk_size, post->count); at++)
        counts[post->notes[at].id / post->stride]++;
}

static void sort_chunk(void *context, size_t chunk)
{
    const Post *post = context;
    size_t *places = post->places + chunk * post->receivers;
    for (size_t at = chunk * post->chunk_size; at < LESSER((chunk + 1) * post->chunk_size, post->count);
         at++) {
        uint64_t receiver = post->notes[at].id / post->stride;
        ((Note *)post->parcels[receiver].data)[places[receiver]++] = post->notes[at];
    }
}

WHIM_METHOD(Engine, engine_send_notes, EngineSendNotes)
{
    const WhimCallback *receivers = whim_data(args);
    Post post = {.notes = self->inquiry.notes.data,
                 .count = self->scene.count,
                 .chunk_size = self->scene.count / MOST_CHUNKS + LEAST_CHUNK_SIZE,
                 .receivers = whim_data_size(args) / sizeof *receivers,
                 .stride = args->stride};
    size_t chunks = (post.count + post.chunk_size - 1) / post.chunk_size;
    post.places = whim_buffer_alloc(chunks * post.receivers * sizeof *post.places);
    post.parcels = whim_buffer_alloc(post.receivers * sizeof *post.parcels);
    whim_parallel_for(chunks, count_chunk, &post);
    for (size_t receiver = 0; receiver < post.receivers; receiver++) {
        size_t total = 0;
        for (size_t chunk = 0; chunk < chunks; chunk++) {
            size_t *place = &post.places[chunk * post.receivers + receiver], here = *place;
            *place = total;
            total += here;
        }
        post.parcels[receiver] = total > 0 ? parcel_alloc(total * sizeof(Note)) : (Parcel){0};
    }
    whim_parallel_for(chunks, sort_chunk, &post);
    for (size_t receiver = 0; receiver < post.receivers; receiver++)
        if (post.parcels[receiver].size > 0)
            whim_reply_buffer(receivers[receiver], post.parcels[receiver].data, post.parcels[receiver].size);
    whim_buffer_free(post.parcels);
    whim_buffer_free(post.places);
    whim_buffer_free(self->inquiry.notes.data);
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}
