/* After a fault no host function runs, so a job that only waited for them would hang. The watchdog queries
 * the streams that owe a notification, for as long as there are any. */
#ifndef WHIMBREL_GPU_WATCHDOG_H
#define WHIMBREL_GPU_WATCHDOG_H

#include <whimbrel/gpu.h>

/* From a worker, after counting a notification. Does nothing if it is running. */
void watchdog_start(WhimDevice *device);

#endif
