/* A cache of device or pinned blocks, by size class. Any worker may call. `stream` is a driver's stream. */
#ifndef WHIMBREL_GPU_POOL_H
#define WHIMBREL_GPU_POOL_H

#include "gpu/driver.h"

#include <whimbrel/gpu.h>

typedef struct Pool Pool;

Pool *whim_pool_create(WhimDevice *device, MemoryKind kind);
/* Releases every block, in use or not. The device must be idle. */
void whim_pool_destroy(Pool *pool);

/* Zero bytes gives NULL. */
void *whim_pool_take(Pool *pool, void *stream, size_t size);
/* The block is free once `stream` has passed the work that it holds now; with no stream, at once. */
void whim_pool_give(Pool *pool, void *stream, void *address);

WhimPoolStatistics whim_pool_statistics(Pool *pool);

#endif
