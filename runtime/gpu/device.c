/* Opening and closing the process's device. */
#include "gpu/device.h"

#include "gpu/fault.h"
#include "net/pinning.h"

#include <stdio.h>
#include <whimbrel/job.h>

static struct {
    pthread_mutex_t lock;
    const GpuDriver *driver;
    enum { UNTRIED, OPEN, ABSENT } state;
    WhimDevice device;
    char why_not[256];
} gpu = {.lock = PTHREAD_MUTEX_INITIALIZER, .driver = &gpu_built_in_driver};

void gpu_use_driver(const GpuDriver *driver)
{
    gpu.driver = driver;
}

static void close_device(void *context)
{
    WhimDevice *device = context;
    whim_timer_free(device->watchdog);
    while (!LIST_EMPTY(&device->streams))
        whim_stream_destroy(LIST_FIRST(&device->streams));
    for (MemoryKind kind = 0; kind < MEMORY_KINDS; kind++)
        block_pool_destroy(device->pools[kind]);
    device->driver->close();
    pthread_mutex_destroy(&device->streams_lock);
    gpu.state = UNTRIED;
}

static bool open_device(WhimDevice *device, const GpuDriver *driver, char *why_not, size_t size)
{
    int count = 0;
    int status = driver->count_devices(&count);
    if (status != 0 || count <= 0) {
        (void)snprintf(why_not, size, "%s", status != 0 ? driver->describe(status) : "no device is visible");
        return false;
    }
    *device = (WhimDevice){
        .driver = driver, .ordinal = whim_rank() % count, .streams_lock = PTHREAD_MUTEX_INITIALIZER};
    status = driver->open(device->ordinal, device->name, sizeof device->name);
    if (status != 0) {
        (void)snprintf(why_not, size, "cannot open GPU %d: %s", device->ordinal, driver->describe(status));
        return false;
    }
    LIST_INIT(&device->streams);
    for (MemoryKind kind = 0; kind < MEMORY_KINDS; kind++)
        device->pools[kind] = block_pool_create(device, kind);
    whim_at_shutdown(close_device, device);
    return true;
}

WhimDevice *whim_device(const char **why_not)
{
    pthread_mutex_lock(&gpu.lock);
    if (gpu.state == UNTRIED) {
        pinning_suspend(); /* the driver starts its threads now */
        gpu.state = open_device(&gpu.device, gpu.driver, gpu.why_not, sizeof gpu.why_not) ? OPEN : ABSENT;
        pinning_resume();
    }
    WhimDevice *device = gpu.state == OPEN ? &gpu.device : NULL;
    pthread_mutex_unlock(&gpu.lock);
    if (!device && why_not)
        *why_not = gpu.why_not;
    return device;
}

WhimDevice *device_if_open(void)
{
    pthread_mutex_lock(&gpu.lock);
    WhimDevice *device = gpu.state == OPEN ? &gpu.device : NULL;
    pthread_mutex_unlock(&gpu.lock);
    return device;
}

const char *whim_device_name(const WhimDevice *device)
{
    return device->name;
}

const GpuDriver *device_enter(WhimDevice *device)
{
    device_check(device, device->driver->make_current(device->ordinal), "selecting the device");
    return device->driver;
}
