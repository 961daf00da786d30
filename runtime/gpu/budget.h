/* How much memory a process may take, and taking it from the driver. */
#ifndef WHIMBREL_GPU_BUDGET_H
#define WHIMBREL_GPU_BUDGET_H

#include "base/options.h"
#include "gpu/driver.h"

#include <whimbrel/gpu.h>

typedef struct {
    size_t share; /* what a pool keeps to while it can, so that its cache starves no other process */
    size_t limit; /* what it may never pass; at least the share */
} Budget;

Budget budget_of_device(WhimDevice *device, const Options *options);
Budget budget_of_pinned(const WhimDevice *device, const Options *options);

/* What the card could give this process now. */
size_t budget_spare(WhimDevice *device);
/* The driver's `allocate`, or under --unified its `allocate_managed` for as much as is safe. */
int budget_allocate(WhimDevice *device, MemoryKind kind, size_t size, void **block);

#endif
