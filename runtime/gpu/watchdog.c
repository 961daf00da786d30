#include "gpu/watchdog.h"

#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/stream.h"

static const double period_seconds = 0.05;

static int fault_of(const GpuDriver *driver, void *stream)
{
    int status = driver->stream_query(stream);
    return status == driver->not_ready ? 0 : status;
}

static void look_for_faults(void *context)
{
    WhimDevice *device = context;
    const GpuDriver *driver = device_enter(device);
    int fault = 0;
    bool waiting = false;

    pthread_mutex_lock(&device->streams_lock);
    for (WhimStream *stream = LIST_FIRST(&device->streams); stream; stream = LIST_NEXT(stream, link)) {
        if (completions_awaited(&stream->completions) == 0)
            continue;
        waiting = true;
        if (fault == 0)
            fault = fault_of(driver, stream->native);
        if (fault == 0)
            fault = fault_of(driver, stream->side);
    }
    if (waiting) {
        whim_timer_start(device->watchdog, period_seconds);
    } else {
        /* A timer belongs to one worker, and the next notification may come from another. */
        whim_timer_free(device->watchdog);
        device->watchdog = NULL;
    }
    pthread_mutex_unlock(&device->streams_lock);
    device_check(device, fault, "waiting for work to complete");
}

void watchdog_start(WhimDevice *device)
{
    pthread_mutex_lock(&device->streams_lock);
    if (!device->watchdog) {
        device->watchdog = whim_timer_create(look_for_faults, device);
        whim_timer_start(device->watchdog, period_seconds);
    }
    pthread_mutex_unlock(&device->streams_lock);
}
