#include "gpu/batch.h"

#include "base/memory.h"
#include "core/worker.h"
#include "gpu/bundle.h"
#include "gpu/completion.h"
#include "gpu/device.h"
#include "gpu/stream.h"
#include "trace/profile.h"

#include <stdlib.h>
#include <string.h>
#include <whimbrel/job.h>

struct WhimBatch {
    size_t request_size;
    size_t count, room;
    char *requests;
    WhimCallback *callbacks;
    Nanoseconds launched; /* only in a profiled job */
    /* While the results are on their way from a device. */
    BlockPool *pinned_pool;
    void *results;
    size_t result_size;
    WhimStream *mapped_for; /* NULL unless it is mapped */
    void *mapped_requests;
};

static atomic_size_t unfinished;

static void make_room(WhimBatch *batch, size_t count)
{
    size_t same_room = batch->room;
    batch->requests = memory_reserve(batch->requests, &same_room, count, batch->request_size);
    batch->callbacks = memory_reserve(batch->callbacks, &batch->room, count, sizeof *batch->callbacks);
}

WhimBatch *batch_create(size_t request_size, size_t room)
{
    WhimBatch *batch = memory_alloc(sizeof *batch);
    *batch = (WhimBatch){.request_size = request_size};
    make_room(batch, room);
    return batch;
}

void batch_add(WhimBatch *batch, const void *request, WhimCallback done)
{
    if (batch->count == batch->room)
        make_room(batch, batch->count + 1);
    if (batch->request_size > 0)
        memcpy(batch->requests + batch->count * batch->request_size, request, batch->request_size);
    batch->callbacks[batch->count++] = done;
}

void batch_pack(WhimPacker *packer, WhimBatch *batch)
{
    whim_pack(packer, batch->count);
    make_room(batch, batch->count);
    whim_pack_bytes(packer, batch->requests, batch->count * batch->request_size);
    whim_pack_bytes(packer, batch->callbacks, batch->count * sizeof *batch->callbacks);
}

static Profile *current_profile(void)
{
    return this_worker ? this_worker->profile : NULL;
}

void batch_note_launch(WhimBatch *batch)
{
    atomic_fetch_add_explicit(&unfinished, 1, memory_order_relaxed);
    if (current_profile())
        batch->launched = clock_now();
}

size_t batches_unfinished(void)
{
    return atomic_load_explicit(&unfinished, memory_order_relaxed);
}

void batch_free(WhimBatch *batch)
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
    size_t size = checked_product(batch->count, result_size);
    if (size > 0 && !results)
        whim_abort("a batch was completed with results of %zu bytes each, but at NULL", result_size);
    return size;
}

static void answer(WhimBatch *batch, const void *results, size_t result_size)
{
    bool has_results = size_of_results(batch, results, result_size) > 0;
    bundle_answers(batch->callbacks, batch->count, has_results ? results : nullptr, result_size);
    if (current_profile())
        profile_batch(current_profile(), batch->count, batch->launched);
    atomic_fetch_sub_explicit(&unfinished, 1, memory_order_relaxed);
    batch_free(batch);
}

void whim_batch_complete(WhimBatch *batch, const void *results, size_t result_size)
{
    if (batch->mapped_for)
        whim_abort("a mapped batch must be completed with whim_batch_complete_after");
    answer(batch, results, result_size);
}

/* Batches come in all sizes, and pinning a block for each would take a millisecond a time. */
static void *take_pinned(WhimStream *stream, size_t size)
{
    enum { SMALLEST = 4096, LARGEST_ROUNDED = 1 << 20 };
    size_t rounded = SMALLEST;
    while (rounded < size && rounded < LARGEST_ROUNDED)
        rounded *= 2;
    return size > 0 ? whim_pinned_alloc(stream, size > rounded ? size : rounded) : nullptr;
}

static void prepare_results(WhimBatch *batch, WhimStream *stream, size_t result_size)
{
    batch->pinned_pool = stream->device->pools[MEMORY_PINNED];
    batch->results = take_pinned(stream, checked_product(batch->count, result_size));
    batch->result_size = result_size;
}

WhimMappedBatch whim_batch_map(WhimBatch *batch, WhimStream *stream, size_t result_size)
{
    if (batch->mapped_for)
        whim_abort("a batch was mapped twice");
    batch->mapped_for = stream;
    size_t size = batch->count * batch->request_size;
    if (size > 0)
        batch->mapped_requests = memcpy(take_pinned(stream, size), batch->requests, size);
    prepare_results(batch, stream, result_size);
    return (WhimMappedBatch){batch->mapped_requests, batch->results};
}

static void deliver_results(void *context)
{
    WhimBatch *batch = context;
    BlockPool *pool = batch->pinned_pool;
    void *results = batch->results;
    block_pool_give(pool, NULL, batch->mapped_requests, USED_BY_NONE);
    answer(batch, results, batch->result_size);
    block_pool_give(pool, NULL, results, USED_BY_NONE);
}

void whim_batch_complete_after(WhimBatch *batch, WhimStream *stream, const void *results, size_t result_size)
{
    size_t size = size_of_results(batch, results, result_size);
    if (!batch->mapped_for)
        prepare_results(batch, stream, result_size);
    else if (batch->mapped_for != stream || batch->result_size != result_size)
        whim_abort("a batch was completed on another stream, or with another size of result, than it was "
                   "mapped for");
    if (results != batch->results)
        whim_stream_copy(stream, batch->results, results, size);
    stream_then(stream, deliver_results, batch);
}
