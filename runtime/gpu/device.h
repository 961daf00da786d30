/* The process's device, shared by all its workers. */
#ifndef WHIMBREL_GPU_DEVICE_H
#define WHIMBREL_GPU_DEVICE_H

#include "core/external.h"
#include "gpu/driver.h"
#include "gpu/pool.h"

#include <pthread.h>
#include <sys/queue.h>
#include <whimbrel/gpu.h>

struct WhimDevice {
    const GpuDriver *driver;
    int ordinal;
    char name[256];
    BlockPool *pools[MEMORY_KINDS];
    /* Guards the two fields below. Reporting a fault takes it, so no failure is reported while holding it. */
    pthread_mutex_t streams_lock;
    LIST_HEAD(, WhimStream) streams;
    WhimTimer *watchdog; /* NULL unless it is running */
};

/* NULL if the program has not opened one. */
WhimDevice *device_if_open(void);

/* Makes the device current on this thread. Chares move between threads, so every call starts here. */
const GpuDriver *device_enter(WhimDevice *device);

#endif
