#include "gpu/parcel.h"

#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/stream.h"

#include <whimbrel/job.h>
#include <whimbrel/payload.h>

/* The device destroys it. */
static thread_local WhimStream *own_stream;

/* Only worker 0's thread outlives a job. */
static void forget_stream(void *)
{
    own_stream = nullptr;
}

WhimStream *parcel_stream(void)
{
    if (!own_stream) {
        const char *why_not = nullptr;
        WhimDevice *device = whim_device(&why_not);
        if (!device)
            whim_abort("a message brings device data, but this process has no device: %s", why_not);
        own_stream = whim_stream_create(device);
        whim_at_shutdown(forget_stream, nullptr);
    }
    return own_stream;
}

void parcel_await(const Parcel *parcel, WhimStream *stream)
{
    const GpuDriver *driver = device_enter(parcel->device);
    device_check(parcel->device, driver->stream_wait_event(stream->native, parcel->filled), "queuing a wait");
}

void *parcel_take_block(Parcel *parcel, WhimStream *stream)
{
    parcel_await(parcel, stream);
    void *block = parcel->block;
    parcel->block = nullptr;
    return block;
}

static void pack_contents(WhimPacker *packer, const Proxy *proxy)
{
    const Parcel *parcel = (const Parcel *)proxy;
    parcel_await(parcel, parcel_stream());
    whim_pack_device(packer, parcel_stream(), parcel->block, proxy->size);
}

static void release_contents(Proxy *proxy)
{
    Parcel *parcel = (Parcel *)proxy;
    if (parcel->block)
        whim_device_free_private(parcel_stream(), parcel_take_block(parcel, parcel_stream()));
    const GpuDriver *driver = device_enter(parcel->device);
    device_check(parcel->device, driver->event_destroy(parcel->filled), "destroying an event");
}

Parcel *parcel_create(WhimStream *stream, void *block, size_t size)
{
    WhimDevice *device = stream->device;
    Parcel *parcel = buffer_create_proxy(sizeof *parcel);
    *parcel = (Parcel){.proxy = {.size = size, .pack = pack_contents, .release = release_contents},
                       .device = device,
                       .block = block,
                       .unsent = size};
    const GpuDriver *driver = device_enter(device);
    device_check(device, driver->event_create(&parcel->filled), "creating an event");
    device_check(device, driver->event_record(parcel->filled, stream->native), "recording an event");
    return parcel;
}
