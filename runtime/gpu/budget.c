#include "gpu/budget.h"

#include "gpu/device.h"
#include "gpu/fault.h"

#include <sys/param.h>
#include <unistd.h>

/* A process's context, code and threads' stacks are on the card too. */
static size_t less_overhead(size_t bytes)
{
    return bytes - MIN(bytes / 8, (size_t)3 << 29);
}

static size_t half_of_host(int ranks_on_machine)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 2 / (size_t)ranks_on_machine;
}

static bool may_spill(const WhimDevice *device)
{
    return device->is_unified && device->facts.is_coherent;
}

static size_t free_on_card(WhimDevice *device)
{
    size_t bytes = 0;
    device_check(device, device_enter(device)->free_memory(&bytes), "asking for the free memory");
    return bytes;
}

Budget budget_of_device(WhimDevice *device, const Options *options)
{
    size_t share = less_overhead(device->facts.memory / (size_t)device->card.sharers);
    bool is_given = options->gpu_memory != SIZE_MAX;
    if (may_spill(device))
        return (Budget){is_given ? options->gpu_memory : share + half_of_host(device->ranks_on_machine),
                        options->gpu_memory};
    if (is_given)
        share = MIN(options->gpu_memory, less_overhead(device->facts.memory));
    if (!device->is_unified)
        return (Budget){share, is_given ? share : SIZE_MAX};
    /* Pages that the host has drawn to itself look free on the card, so the sum needs a limit as well. */
    size_t usable = less_overhead(free_on_card(device));
    return (Budget){MIN(share, usable), MIN(share, usable)};
}

Budget budget_of_pinned(const WhimDevice *device, const Options *options)
{
    size_t limit = options->pinned_memory;
    return (Budget){limit != SIZE_MAX ? limit : half_of_host(device->ranks_on_machine), limit};
}

size_t budget_spare(WhimDevice *device)
{
    if (may_spill(device))
        return SIZE_MAX / 2;
    size_t bytes = free_on_card(device);
    /* CUDA grants any amount of managed memory, and all who share the card may be asking at this moment. */
    return device->is_unified ? less_overhead(bytes) / (size_t)device->card.sharers : bytes;
}

/* Managed memory takes no room on the card until it is there, and the next request must see it taken. */
static void bring_to_card(WhimDevice *device, void *block, size_t size)
{
    const GpuDriver *driver = device->driver;
    void *stream = nullptr;
    device_check(device, driver->stream_create(&stream), "creating a stream");
    device_check(device, driver->prefetch(stream, block, size, device->card.ordinal), "prefetching a block");
    device_check(device, driver->stream_synchronize(stream), "prefetching a block");
    device_check(device, driver->stream_destroy(stream), "destroying a stream");
}

int budget_allocate(WhimDevice *device, MemoryKind kind, size_t size, void **block)
{
    const GpuDriver *driver = device->driver;
    if (kind != MEMORY_DEVICE || !device->is_unified)
        return driver->allocate(kind, size, block);
    if (size > budget_spare(device))
        return driver->out_of_memory;
    int status = driver->allocate_managed(size, device->card.ordinal, block);
    if (status == 0 && !may_spill(device))
        bring_to_card(device, *block, size);
    return status;
}
