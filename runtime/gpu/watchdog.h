/* After a fault no host function runs, so a job that only waited for them would hang. The watchdog queries
 * the streams that have work. It is a thread, because every worker may be deep in a method. */
#ifndef WHIMBREL_GPU_WATCHDOG_H
#define WHIMBREL_GPU_WATCHDOG_H

#include "base/nap.h"

#include <whimbrel/gpu.h>

typedef struct {
    pthread_t thread;
    Nap nap;
} Watchdog;

void watchdog_start(WhimDevice *device);
void watchdog_stop(WhimDevice *device);

#endif
