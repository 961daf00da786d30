#include "gpu/stream.h"

#include "base/memory.h"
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
    activity_begin(stream);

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
    whim_stream_trim(stream);
    device_check(device, driver->stream_synchronize(stream->native), "waiting for a stream to finish");
    device_check(device, driver->stream_synchronize(stream->side), "waiting for a stream to finish");
    activity_end(stream);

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
    atomic_store_explicit(&stream->activity.may_be_queuing, true, memory_order_relaxed);
    return stream->native;
}

static void note_work(WhimStream *stream, const char *operation, int status)
{
    if (status != 0)
        device_fail(stream->device, status, "launching %s", operation);
    journal_add(&stream->journal, operation);
    activity_note(stream);
}

void whim_stream_launched(WhimStream *stream, const char *operation, int cuda_status)
{
    note_work(stream, operation, cuda_status);
    atomic_store_explicit(&stream->activity.may_be_queuing, false, memory_order_release);
}

void whim_stream_copy(WhimStream *stream, void *to, const void *from, size_t size)
{
    if (size == 0)
        return;
    const GpuDriver *driver = device_enter(stream->device);
    note_work(stream, "whim_stream_copy", driver->copy(stream->native, to, from, size));
}

void stream_copy_now(WhimStream *stream, void *to, const void *from, size_t size)
{
    whim_stream_copy(stream, to, from, size);
    WhimDevice *device = stream->device;
    device_check(device, device->driver->stream_synchronize(stream->native), "waiting for a copy");
}

void whim_stream_zero(WhimStream *stream, void *block, size_t size)
{
    if (size == 0)
        return;
    const GpuDriver *driver = device_enter(stream->device);
    note_work(stream, "whim_stream_zero", driver->zero(stream->native, block, size));
}

void whim_stream_prefetch(WhimStream *stream, const void *block, size_t size)
{
    WhimDevice *device = stream->device;
    if (device->is_unified && size > 0)
        note_work(stream, "whim_stream_prefetch",
                  device_enter(device)->prefetch(stream->native, block, size, device->card.ordinal));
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
