/* The process's device, shared by all its workers. */
#ifndef WHIMBREL_GPU_DEVICE_H
#define WHIMBREL_GPU_DEVICE_H

#include "core/external.h"
#include "gpu/cards.h"
#include "gpu/driver.h"
#include "gpu/fence.h"
#include "gpu/kernels.h"
#include "gpu/pool.h"
#include "gpu/watchdog.h"

#include <pthread.h>
#include <sys/queue.h>
#include <whimbrel/gpu.h>

struct WhimDevice {
    const GpuDriver *driver;
    Card card;
    CardFacts facts;
    int ranks_on_machine;
    bool is_unified;
    BlockPool *pools[MEMORY_KINDS];
    Fences fences;
    KernelCache kernels;
    Watchdog watchdog;
    /* Guards the list. Reporting a fault takes it, so no failure is reported while holding it. */
    pthread_mutex_t streams_lock;
    LIST_HEAD(, WhimStream) streams;
};

/* What a device is opened by. Both must last until the next call, which passes NULL when the job is over. */
void device_configure(const Options *options, const Machine *machine);

/* NULL if the program has not opened one. */
WhimDevice *device_if_open(void);

/* Whether that rank may be asked to map this one's device memory. */
bool device_may_share_with(int rank);

/* Makes the device current on this thread. Chares move between threads, so every call starts here. */
const GpuDriver *device_enter(WhimDevice *device);

#endif
