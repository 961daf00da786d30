#include "gpu/kernels.h"

#include "base/memory.h"
#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/stream.h"

#include <stdlib.h>
#include <sys/param.h>
#include <whimbrel/job.h>
#include <whimbrel/kernel.h>

enum { SHARED_ALIGNMENT = 16, GLOBAL_ALIGNMENT = 128 };

typedef struct {
    WhimKernelAttributes attributes; /* those that hold for any shape */
    size_t shared_room;
    bool may_fill_room;
} Known;

void kernel_cache_init(KernelCache *cache, size_t most_shared)
{
    *cache = (KernelCache){.lock = PTHREAD_MUTEX_INITIALIZER, .most_shared = most_shared};
}

void kernel_cache_destroy(KernelCache *cache)
{
    table_clear(&cache->kernels, free);
    table_clear(&cache->shapes, free);
    pthread_mutex_destroy(&cache->lock);
}

static void check_query(WhimDevice *device, const WhimKernel *kernel, int status)
{
    if (status != 0)
        device_fail(device, status, "preparing to launch %s", kernel->name);
}

static Known *know(WhimDevice *device, const WhimKernel *kernel)
{
    TableKey key = {.minor = (uintptr_t)kernel->function};
    Known *known = table_find(&device->kernels.kernels, key);
    if (known)
        return known;
    known = memory_zeroed(1, sizeof *known);
    device_enter(device);
    check_query(device, kernel, kernel->queries->describe(kernel->function, &known->attributes));
    size_t all = device->facts.shared_per_block;
    known->shared_room = all - MIN(all, round_up(known->attributes.shared_bytes, SHARED_ALIGNMENT));
    table_insert(&device->kernels.kernels, key, known);
    return known;
}

/* The allowance belongs to the kernel, not to a launch. It is raised once and all the way, because a thread
 * that set it to its own need could lower it under another's launch. */
static bool place_in_shared(WhimDevice *device, const WhimKernel *kernel, Known *known, size_t bytes)
{
    if (bytes > MIN(known->shared_room, device->kernels.most_shared))
        return false;
    if (bytes > 0 && !known->may_fill_room) {
        device_enter(device);
        check_query(device, kernel, kernel->queries->allow_shared(kernel->function, known->shared_room));
        known->may_fill_room = true;
    }
    return true;
}

static int blocks_per_processor(WhimDevice *device, const WhimKernel *kernel, int threads, size_t shared)
{
    TableKey key = {(uint64_t)shared << 32 | (uint32_t)threads, (uintptr_t)kernel->function};
    int *blocks = table_find(&device->kernels.shapes, key);
    if (blocks)
        return *blocks;
    blocks = memory_zeroed(1, sizeof *blocks);
    device_enter(device);
    check_query(device, kernel,
                kernel->queries->blocks_per_processor(kernel->function, threads, shared, blocks));
    table_insert(&device->kernels.shapes, key, blocks);
    return *blocks;
}

WhimKernelAttributes whim_kernel_look_up(WhimStream *stream, const WhimKernel *kernel, int threads,
                                         size_t scratch_bytes)
{
    WhimDevice *device = stream->device;
    pthread_mutex_lock(&device->kernels.lock);
    Known *known = know(device, kernel);
    WhimKernelAttributes attributes = known->attributes;
    attributes.scratch_is_shared = place_in_shared(device, kernel, known, scratch_bytes);
    int each =
        blocks_per_processor(device, kernel, threads, attributes.scratch_is_shared ? scratch_bytes : 0);
    pthread_mutex_unlock(&device->kernels.lock);
    /* A grid sized by this would be empty, and its work silently left undone. */
    if (each <= 0)
        whim_abort("GPU %d (%s): %s cannot run in blocks of %d threads, only of up to %d",
                   device->card.ordinal, device->facts.name, kernel->name, threads, attributes.most_threads);
    attributes.resident_blocks = (uint32_t)each * (uint32_t)device->facts.processors;
    return attributes;
}

WhimBlockScratch whim_kernel_scratch(WhimStream *stream, const WhimKernel *kernel, size_t blocks,
                                     size_t scratch_bytes)
{
    WhimDevice *device = stream->device;
    pthread_mutex_lock(&device->kernels.lock);
    bool is_shared = place_in_shared(device, kernel, know(device, kernel), scratch_bytes);
    pthread_mutex_unlock(&device->kernels.lock);
    if (is_shared)
        return (WhimBlockScratch){.shared_bytes = scratch_bytes};
    size_t stride = checked_sum(scratch_bytes, GLOBAL_ALIGNMENT - 1) / GLOBAL_ALIGNMENT * GLOBAL_ALIGNMENT;
    return (WhimBlockScratch){
        scratch_reserve(stream, &stream->block_scratch, checked_product(blocks, stride)), stride, 0};
}
