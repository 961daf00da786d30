#include "gpu/stream.h"

#include "core/memory.h"
#include "gpu/device.h"
#include "gpu/fault.h"

#include <stdlib.h>
#include <whimbrel/job.h>

WhimStream *whim_stream_create(WhimDevice *device)
{
    if (!device)
        whim_abort("whim_stream_create needs a device, but this process has none");
    const GpuDriver *driver = device_enter(device);
    WhimStream *stream = memory_alloc(sizeof *stream);
    *stream = (WhimStream){.device = device};
    journal_init(&stream->journal);
    completions_init(&stream->completions);
    device_check(device, driver->stream_create(&stream->native), "creating a stream");
    device_check(device, driver->stream_create(&stream->side), "creating a stream");
    device_check(device, driver->event_create(&stream->event), "creating an event");

    pthread_mutex_lock(&device->streams_lock);
    LIST_INSERT_HEAD(&device->streams, stream, link);
    pthread_mutex_unlock(&device->streams_lock);
    return stream;
}

void whim_stream_destroy(WhimStream *stream)
{
    if (!stream)
        return;
    WhimDevice *device = stream->device;
    const GpuDriver *driver = device_enter(device);
    whim_device_free(stream, stream->scratch);
    device_check(device, driver->stream_synchronize(stream->native), "waiting for a stream to finish");
    device_check(device, driver->stream_synchronize(stream->side), "waiting for a stream to finish");

    pthread_mutex_lock(&device->streams_lock);
    LIST_REMOVE(stream, link);
    pthread_mutex_unlock(&device->streams_lock);

    device_check(device, driver->event_destroy(stream->event), "destroying an event");
    device_check(device, driver->stream_destroy(stream->side), "destroying a stream");
    device_check(device, driver->stream_destroy(stream->native), "destroying a stream");
    completions_destroy(&stream->completions);
    journal_destroy(&stream->journal);
    free(stream);
}

void *whim_stream_native(WhimStream *stream)
{
    device_enter(stream->device);
    return stream->native;
}

void whim_stream_launched(WhimStream *stream, const char *operation, int cuda_status)
{
    if (cuda_status != 0)
        device_fail(stream->device, cuda_status, "launching %s", operation);
    journal_add(&stream->journal, operation);
}

void whim_stream_copy(WhimStream *stream, void *to, const void *from, size_t size)
{
    if (size == 0)
        return;
    const GpuDriver *driver = device_enter(stream->device);
    whim_stream_launched(stream, "whim_stream_copy", driver->copy(stream->native, to, from, size));
}

void whim_stream_zero(WhimStream *stream, void *block, size_t size)
{
    if (size == 0)
        return;
    const GpuDriver *driver = device_enter(stream->device);
    whim_stream_launched(stream, "whim_stream_zero", driver->zero(stream->native, block, size));
}

void stream_order(WhimStream *stream, void *follower, void *leader)
{
    const GpuDriver *driver = device_enter(stream->device);
    device_check(stream->device, driver->event_record(stream->event, leader), "recording an event");
    device_check(stream->device, driver->stream_wait_event(follower, stream->event), "queuing a wait");
}

void whim_stream_wait(WhimStream *stream, WhimStream *other)
{
    stream_order(stream, stream->native, other->native);
}
