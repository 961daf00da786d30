/* A cache of device or pinned blocks, by size class. Any worker may call. */
#ifndef WHIMBREL_GPU_POOL_H
#define WHIMBREL_GPU_POOL_H

#include "gpu/budget.h"

typedef struct BlockPool BlockPool;

BlockPool *block_pool_create(WhimDevice *device, MemoryKind kind, Budget budget);
/* Releases every block, in use or not. The device must be idle. */
void block_pool_destroy(BlockPool *pool);

/* Zero bytes gives NULL. Without the memory, the first ends the job and the second returns NULL. */
void *block_pool_take(BlockPool *pool, WhimStream *stream, size_t size);
void *block_pool_try(BlockPool *pool, WhimStream *stream, size_t size);

/* Whose work may still use a block. */
typedef enum { USED_BY_NONE, USED_BY_OWN_STREAM, USED_BY_ANY_STREAM } BlockUsers;

/* The block is free once its users have passed the work that they hold now. Accepts NULL for `address`, and
 * for `stream` if there are no users. */
void block_pool_give(BlockPool *pool, WhimStream *stream, void *address, BlockUsers users);

/* 0 unless it is a block in use. */
size_t block_pool_size_of(BlockPool *pool, const void *address);

/* Waits for the cached blocks, and releases them. */
void block_pool_trim(BlockPool *pool);
/* The budget becomes the one that the pool was created with, cut down to `bytes`. */
void block_pool_limit(BlockPool *pool, size_t bytes);
size_t block_pool_share(BlockPool *pool);
WhimPoolStatistics block_pool_statistics(BlockPool *pool);

#endif
