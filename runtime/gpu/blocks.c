/* The public face of the pools, and each stream's scratch. */
#include "gpu/device.h"
#include "gpu/stream.h"

void *whim_device_alloc(WhimStream *stream, size_t size)
{
    return block_pool_take(stream->device->pools[MEMORY_DEVICE], stream->native, size);
}

void whim_device_free(WhimStream *stream, void *block)
{
    if (block)
        block_pool_give(stream->device->pools[MEMORY_DEVICE], stream->native, block);
}

void *whim_pinned_alloc(WhimStream *stream, size_t size)
{
    return block_pool_take(stream->device->pools[MEMORY_PINNED], stream->native, size);
}

void whim_pinned_free(WhimStream *stream, void *block)
{
    if (block)
        block_pool_give(stream->device->pools[MEMORY_PINNED], stream->native, block);
}

void *whim_stream_scratch(WhimStream *stream, size_t size)
{
    if (size > stream->scratch_size) {
        whim_device_free(stream, stream->scratch);
        stream->scratch = whim_device_alloc(stream, size);
        stream->scratch_size = size;
    }
    return stream->scratch;
}

WhimPoolStatistics whim_device_pool_statistics(WhimDevice *device)
{
    return block_pool_statistics(device->pools[MEMORY_DEVICE]);
}

WhimPoolStatistics whim_pinned_pool_statistics(WhimDevice *device)
{
    return block_pool_statistics(device->pools[MEMORY_PINNED]);
}
