#include "gpu/watchdog.h"

#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/stream.h"

#include <string.h>
#include <whimbrel/job.h>

constexpr double PERIOD_SECONDS = 0.1;

static int fault_of(const GpuDriver *driver, WhimStream *stream)
{
    uint64_t unfinished = journal_unfinished(&stream->journal);
    bool is_awaited = completions_awaited(&stream->completions) > 0;
    if (unfinished == 0 && !is_awaited)
        return 0;
    int status = driver->stream_query(stream->native);
    if (status == 0)
        journal_complete(&stream->journal, unfinished);
    if (status == 0 && is_awaited)
        status = driver->stream_query(stream->side);
    return status == driver->not_ready ? 0 : status;
}

static void look_for_faults(WhimDevice *device)
{
    const GpuDriver *driver = device_enter(device);
    int fault = 0;
    pthread_mutex_lock(&device->streams_lock);
    for (WhimStream *stream = LIST_FIRST(&device->streams); stream && !fault;
         stream = LIST_NEXT(stream, link))
        fault = fault_of(driver, stream);
    pthread_mutex_unlock(&device->streams_lock);
    device_check(device, fault, "waiting for work to complete");
}

static void *keep_watch(void *argument)
{
    WhimDevice *device = argument;
    while (nap_take(&device->watchdog.nap, PERIOD_SECONDS))
        look_for_faults(device);
    return nullptr;
}

void watchdog_start(WhimDevice *device)
{
    device->watchdog = (Watchdog){.nap = NAP_INITIALIZER};
    int error = pthread_create(&device->watchdog.thread, nullptr, keep_watch, device);
    if (error)
        whim_abort("cannot start the thread that watches the GPU: %s", strerror(error));
}

void watchdog_stop(WhimDevice *device)
{
    nap_end(&device->watchdog.nap);
    pthread_join(device->watchdog.thread, nullptr);
}
