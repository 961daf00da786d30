/* Opening and closing the process's device. */
#include "gpu/device.h"

#include "gpu/fault.h"
#include "net/pinning.h"

#include <stdio.h>
#include <sys/param.h>
#include <whimbrel/job.h>

static struct {
    pthread_mutex_t lock;
    const GpuDriver *driver;
    const Options *options; /* both NULL outside a job */
    const Machine *machine;
    enum { UNTRIED, OPEN, ABSENT } state;
    bool is_claimed;
    WhimDevice device;
    char why_not[256];
} gpu = {.lock = PTHREAD_MUTEX_INITIALIZER, .driver = &gpu_built_in_driver};

void gpu_use_driver(const GpuDriver *driver)
{
    gpu.driver = driver;
}

void device_configure(const Options *options, const Machine *machine)
{
    gpu.options = options;
    gpu.machine = machine;
    gpu.is_claimed = false;
}

static void close_device(void *context)
{
    WhimDevice *device = context;
    watchdog_stop(device);
    while (!LIST_EMPTY(&device->streams))
        whim_stream_destroy(LIST_FIRST(&device->streams));
    for (MemoryKind kind = 0; kind < MEMORY_KINDS; kind++)
        block_pool_destroy(device->pools[kind]);
    fences_destroy(device);
    kernel_cache_destroy(&device->kernels);
    device->driver->close();
    pthread_mutex_destroy(&device->streams_lock);
    gpu.state = UNTRIED;
}

static Options present_options(void)
{
    return gpu.options ? *gpu.options : options_from_environment();
}

/* Returns why there is no card, or NULL. */
static const char *choose_card(Card *card)
{
    int count = 0;
    int status = gpu.driver->count_devices(&count);
    if (status != 0 || count <= 0)
        return status != 0 ? gpu.driver->describe(status) : "no device is visible";
    Options options = present_options();
    *card = card_choose(gpu.driver, count, &options, gpu.machine);
    return nullptr;
}

static size_t summed_limit(size_t limit, int sharers)
{
    return limit > SIZE_MAX / (size_t)sharers ? SIZE_MAX : limit * (size_t)sharers;
}

static void take_over_shares(WhimDevice *device, Options *options)
{
    options->gpu_memory = summed_limit(options->gpu_memory, device->card.sharers);
    options->pinned_memory = summed_limit(options->pinned_memory, device->card.sharers);
    device->ranks_on_machine = howmany(device->ranks_on_machine, device->card.sharers);
    device->card.sharers = 1;
}

static bool open_device(WhimDevice *device, const GpuDriver *driver, char *why_not, size_t size)
{
    *device = (WhimDevice){.driver = driver,
                           .ranks_on_machine = gpu.machine ? gpu.machine->rank_count : 1,
                           .streams_lock = PTHREAD_MUTEX_INITIALIZER};
    const char *absence = choose_card(&device->card);
    if (absence) {
        (void)snprintf(why_not, size, "%s", absence);
        return false;
    }
    Options options = present_options();
    device->is_unified = options.unified;
    if (gpu.is_claimed)
        take_over_shares(device, &options);
    int status = driver->open(device->card.ordinal, &device->facts);
    if (status != 0) {
        (void)snprintf(why_not, size, "cannot open GPU %d: %s", device->card.ordinal,
                       driver->describe(status));
        return false;
    }
    LIST_INIT(&device->streams);
    device->pools[MEMORY_DEVICE] =
        block_pool_create(device, MEMORY_DEVICE, budget_of_device(device, &options));
    device->pools[MEMORY_PINNED] =
        block_pool_create(device, MEMORY_PINNED, budget_of_pinned(device, &options));
    fences_init(&device->fences);
    kernel_cache_init(&device->kernels, options.shared_memory);
    watchdog_start(device);
    if (options.show_pinning)
        (void)fprintf(stderr, "whimbrel: rank %d: has GPU %d (%s), 1 share of %d, with a budget of %zu MiB\n",
                      whim_rank(), device->card.ordinal, device->facts.name, device->card.sharers,
                      whim_device_budget(device) >> 20);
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

WhimCardSharers whim_card_sharers(void)
{
    Card card = {.sharers = 1, .first_rank = whim_rank()};
    pthread_mutex_lock(&gpu.lock);
    pinning_suspend();
    (void)choose_card(&card);
    pinning_resume();
    pthread_mutex_unlock(&gpu.lock);
    return (WhimCardSharers){card.first_rank, card.sharers};
}

void whim_claim_card(void)
{
    pthread_mutex_lock(&gpu.lock);
    bool is_late = gpu.state == OPEN;
    gpu.is_claimed = true;
    pthread_mutex_unlock(&gpu.lock);
    if (is_late)
        whim_abort("whim_claim_card must come before the first whim_device");
}

WhimDevice *device_if_open(void)
{
    pthread_mutex_lock(&gpu.lock);
    WhimDevice *device = gpu.state == OPEN ? &gpu.device : NULL;
    pthread_mutex_unlock(&gpu.lock);
    return device;
}

bool device_may_share_with(int rank)
{
    return gpu.options->transport != TRANSPORT_TCP && hwloc_bitmap_isset(gpu.machine->kin, (unsigned)rank);
}

const char *whim_device_name(const WhimDevice *device)
{
    return device->facts.name;
}

int whim_device_ordinal(const WhimDevice *device)
{
    return device->card.ordinal;
}

int whim_device_sharers(const WhimDevice *device)
{
    return device->card.sharers;
}

bool whim_device_is_unified(const WhimDevice *device)
{
    return device->is_unified;
}

const GpuDriver *device_enter(WhimDevice *device)
{
    device_check(device, device->driver->make_current(device->card.ordinal), "selecting the device");
    return device->driver;
}
