/* The public face of the pools, and each stream's scratch. */
#include "gpu/device.h"
#include "gpu/size_class.h"
#include "gpu/stream.h"

#include <sys/param.h>

void *whim_device_alloc(WhimStream *stream, size_t size)
{
    return block_pool_take(stream->device->pools[MEMORY_DEVICE], stream, size);
}

void *whim_device_try_alloc(WhimStream *stream, size_t size)
{
    return block_pool_try(stream->device->pools[MEMORY_DEVICE], stream, size);
}

void whim_device_free(WhimStream *stream, void *block)
{
    if (block)
        block_pool_give(stream->device->pools[MEMORY_DEVICE], stream, block, USED_BY_ANY_STREAM);
}

void whim_device_free_private(WhimStream *stream, void *block)
{
    if (block)
        block_pool_give(stream->device->pools[MEMORY_DEVICE], stream, block, USED_BY_OWN_STREAM);
}

void *whim_pinned_alloc(WhimStream *stream, size_t size)
{
    return block_pool_take(stream->device->pools[MEMORY_PINNED], stream, size);
}

void whim_pinned_free(WhimStream *stream, void *block)
{
    if (block)
        block_pool_give(stream->device->pools[MEMORY_PINNED], stream, block, USED_BY_ANY_STREAM);
}

void whim_pinned_free_private(WhimStream *stream, void *block)
{
    if (block)
        block_pool_give(stream->device->pools[MEMORY_PINNED], stream, block, USED_BY_OWN_STREAM);
}

void *scratch_reserve(WhimStream *stream, Scratch *scratch, size_t size)
{
    if (size > scratch->size) {
        whim_device_free_private(stream, scratch->block);
        *scratch = (Scratch){whim_device_alloc(stream, size), size};
    }
    return scratch->block;
}

void *whim_stream_scratch(WhimStream *stream, size_t size)
{
    return scratch_reserve(stream, &stream->scratch, size);
}

void whim_stream_trim(WhimStream *stream)
{
    whim_device_free_private(stream, stream->scratch.block);
    whim_device_free_private(stream, stream->block_scratch.block);
    stream->scratch = stream->block_scratch = (Scratch){};
}

size_t whim_block_size(size_t size)
{
    return size == 0 || size > LARGEST_BLOCK ? size : size_of_class(class_of_size(size));
}

size_t whim_device_budget(WhimDevice *device)
{
    return block_pool_share(device->pools[MEMORY_DEVICE]);
}

size_t whim_device_room(WhimDevice *device)
{
    WhimPoolStatistics held = whim_device_pool_statistics(device);
    size_t budget = whim_device_budget(device), on_card = budget_spare(device) + held.bytes_cached;
    return MIN(budget - MIN(budget, held.bytes_in_use), on_card);
}

void whim_device_limit(WhimDevice *device, size_t bytes)
{
    block_pool_limit(device->pools[MEMORY_DEVICE], bytes);
}

void whim_pinned_limit(WhimDevice *device, size_t bytes)
{
    block_pool_limit(device->pools[MEMORY_PINNED], bytes);
}

void whim_device_trim(WhimDevice *device)
{
    block_pool_trim(device->pools[MEMORY_DEVICE]);
}

void whim_pinned_trim(WhimDevice *device)
{
    block_pool_trim(device->pools[MEMORY_PINNED]);
}

WhimPoolStatistics whim_device_pool_statistics(WhimDevice *device)
{
    return block_pool_statistics(device->pools[MEMORY_DEVICE]);
}

WhimPoolStatistics whim_pinned_pool_statistics(WhimDevice *device)
{
    return block_pool_statistics(device->pools[MEMORY_PINNED]);
}
