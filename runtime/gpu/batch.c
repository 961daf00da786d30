#include "gpu/batch.h"

#include "gpu/completion.h"
#include "gpu/device.h"
#include "gpu/host_memory.h"
#include "gpu/stream.h"

#include <string.h>

struct WhimBatch {
    size_t request_size;
    size_t count, room;
    char *requests;
    WhimCallback *callbacks;
    /* While the results are on their way from a device. */
    Pool *pinned_pool;
    void *results;
    size_t result_size;
};

static void make_room(WhimBatch *batch, size_t room)
{
    batch->requests = whim_resize(batch->requests, room, batch->request_size);
    batch->callbacks = whim_resize(batch->callbacks, room, sizeof *batch->callbacks);
    batch->room = room;
}

WhimBatch *whim_batch_create(size_t request_size, size_t room)
{
    WhimBatch *batch = whim_allocate(1, sizeof *batch);
    *batch = (WhimBatch){.request_size = request_size};
    make_room(batch, room > 0 ? room : 1);
    return batch;
}

void whim_batch_add(WhimBatch *batch, const void *request, WhimCallback done)
{
    if (batch->count == batch->room)
        make_room(batch, 2 * batch->room);
    if (batch->request_size > 0)
        memcpy(batch->requests + batch->count * batch->request_size, request, batch->request_size);
    batch->callbacks[batch->count++] = done;
}

void whim_batch_free(WhimBatch *batch)
{
    if (!batch)
        return;
    free(batch->requests);
    free(batch->callbacks);
    free(batch);
}

size_t whim_batch_count(const WhimBatch *batch)
{
    return batch->count;
}

void *whim_batch_requests(WhimBatch *batch)
{
    return batch->requests;
}

static size_t size_of_results(const WhimBatch *batch, const void *results, size_t result_size)
{
    size_t size = 0;
    if (__builtin_mul_overflow(batch->count, result_size, &size) || (size > 0 && !results))
        whim_abort("a batch of %zu requests cannot have results of %zu bytes each at %p", batch->count,
                   result_size, results);
    return size;
}

void whim_batch_complete(WhimBatch *batch, const void *results, size_t result_size)
{
    bool has_results = size_of_results(batch, results, result_size) > 0;
    for (size_t i = 0; i < batch->count; i++)
        whim_reply(batch->callbacks[i], has_results ? (const char *)results + i * result_size : NULL,
                   result_size);
    whim_batch_free(batch);
}

static void deliver_results(void *context)
{
    WhimBatch *batch = context;
    Pool *pool = batch->pinned_pool;
    void *results = batch->results;
    whim_batch_complete(batch, results, batch->result_size);
    if (results)
        whim_pool_give(pool, NULL, results);
}

void whim_batch_complete_after(WhimBatch *batch, WhimStream *stream, const void *results, size_t result_size)
{
    size_t size = size_of_results(batch, results, result_size);
    batch->pinned_pool = stream->device->pools[MEMORY_PINNED];
    batch->results = whim_pinned_alloc(stream, size);
    batch->result_size = result_size;
    whim_stream_copy(stream, batch->results, results, size);
    whim_stream_then(stream, deliver_results, batch);
}
