/* A cache of device or pinned blocks, by size class. Any worker may call. `stream` is a driver's stream. */
#ifndef WHIMBREL_GPU_POOL_H
#define WHIMBREL_GPU_POOL_H

#include "gpu/driver.h"

#include <whimbrel/gpu.h>

typedef struct BlockPool BlockPool;

BlockPool *block_pool_create(WhimDevice *device, MemoryKind kind);
/* Releases every block, in use or not. The device must be idle. */
void block_pool_destroy(BlockPool *pool);

/* Zero bytes gives NULL. */
void *block_pool_take(BlockPool *pool, void *stream, size_t size);
/* The block is free once `stream` has passed the work that it holds now; with no stream, at once. */
void block_pool_give(BlockPool *pool, void *stream, void *address);

WhimPoolStatistics block_pool_statistics(BlockPool *pool);

#endif
