#include "gpu/pool.h"

#include "base/memory.h"
#include "base/table.h"
#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/size_class.h"
#include "gpu/stream.h"

#include <stdlib.h>
#include <sys/param.h>
#include <whimbrel/job.h>

typedef struct Block {
    BlockPool *pool;
    void *address;
    int size_class;
    bool in_use;
    uint64_t handed_out;  /* by the clock of the fences */
    const void *freed_on; /* a driver's stream, or NULL */
    FenceSet fences;      /* kept through a reuse in stream order, which the next free must not overtake */
    TAILQ_ENTRY(Block) in_class, in_age;
} Block;

typedef TAILQ_HEAD(, Block) BlockList;

struct BlockPool {
    WhimDevice *device;
    MemoryKind kind;
    Budget granted;
    /* Held across the driver's allocations too: otherwise one thread could give up on memory while another
     * is releasing the cache. */
    pthread_mutex_t lock;
    Budget budget;
    bool has_outgrown_share;                    /* then keeping to it would only churn the cache */
    Table blocks;                               /* all of them, by address */
    BlockList cached[SIZE_CLASSES], all_cached; /* in the order of their frees */
    WhimPoolStatistics statistics;
};

static const char *const kind_names[MEMORY_KINDS] = {[MEMORY_DEVICE] = "device", [MEMORY_PINNED] = "pinned"};

static TableKey key_of(const void *address)
{
    return (TableKey){.minor = (uintptr_t)address};
}

BlockPool *block_pool_create(WhimDevice *device, MemoryKind kind, Budget budget)
{
    BlockPool *pool = memory_alloc(sizeof *pool);
    *pool = (BlockPool){.device = device,
                        .kind = kind,
                        .granted = budget,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .budget = budget};
    for (int size_class = 0; size_class < SIZE_CLASSES; size_class++)
        TAILQ_INIT(&pool->cached[size_class]);
    TAILQ_INIT(&pool->all_cached);
    return pool;
}

static void release_block(void *entry)
{
    Block *block = entry;
    WhimDevice *device = block->pool->device;
    fence_set_clear(&block->fences, device);
    device_check(device, device->driver->release(block->pool->kind, block->address), "releasing a block");
    free(block);
}

void block_pool_destroy(BlockPool *pool)
{
    device_enter(pool->device);
    table_clear(&pool->blocks, release_block);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static Block *uncache(BlockPool *pool, Block *block)
{
    TAILQ_REMOVE(&pool->cached[block->size_class], block, in_class);
    TAILQ_REMOVE(&pool->all_cached, block, in_age);
    pool->statistics.bytes_cached -= size_of_class(block->size_class);
    return block;
}

static size_t bytes_held(const BlockPool *pool)
{
    return pool->statistics.bytes_in_use + pool->statistics.bytes_cached;
}

/* Releases cached blocks, the longest unused first. */
static void shrink_to(BlockPool *pool, size_t bytes)
{
    for (Block *block = TAILQ_FIRST(&pool->all_cached), *next; block && bytes_held(pool) > bytes;
         block = next) {
        next = TAILQ_NEXT(block, in_age);
        uncache(pool, block);
        table_remove(&pool->blocks, key_of(block->address));
        release_block(block);
        pool->statistics.releases++;
    }
}

/* A stream can wait for device memory, but the host writes to pinned memory at once. */
static Block *take_busy(BlockPool *pool, WhimStream *stream, Block *block)
{
    if (pool->kind == MEMORY_DEVICE)
        fence_set_hold_back(&block->fences, stream);
    else
        fence_set_clear(&block->fences, pool->device);
    return uncache(pool, block);
}

static Block *take_cached(BlockPool *pool, WhimStream *stream, int size_class)
{
    const void *own = pool->kind == MEMORY_DEVICE ? stream->native : nullptr;
    /* What holds back one free of a stream mostly holds back its later ones: that spares most queries. */
    const void *busy = nullptr;
    Block *own_busy = nullptr;
    for (Block *block = TAILQ_FIRST(&pool->cached[size_class]); block; block = TAILQ_NEXT(block, in_class)) {
        if (busy && block->freed_on == busy)
            continue;
        if (fence_set_is_passed(&block->fences, pool->device, own))
            return uncache(pool, block);
        busy = block->freed_on;
        if (own && busy == own && !own_busy)
            own_busy = block;
    }
    /* Otherwise a host that runs ahead of two streams would need a new block at each turn. */
    return own_busy ? take_busy(pool, stream, own_busy) : nullptr;
}

static Block *add_block(BlockPool *pool, void *address, int size_class)
{
    Block *block = memory_alloc(sizeof *block);
    *block = (Block){.pool = pool, .address = address, .size_class = size_class};
    table_insert(&pool->blocks, key_of(address), block);
    pool->statistics.allocations++;
    return block;
}

/* No cached block is ready. Returns NULL if there is no memory. */
static Block *take_uncached(BlockPool *pool, WhimStream *stream, int size_class)
{
    size_t size = size_of_class(size_class), needed = pool->statistics.bytes_in_use + size;
    if (needed > pool->budget.limit)
        return nullptr;
    size_t most =
        pool->has_outgrown_share || needed > pool->budget.share ? pool->budget.limit : pool->budget.share;
    Block *busy = TAILQ_FIRST(&pool->cached[size_class]);
    if (busy && bytes_held(pool) + size > most)
        return take_busy(pool, stream, busy);
    shrink_to(pool, most - size);

    void *address = nullptr;
    int status = budget_allocate(pool->device, pool->kind, size, &address);
    if (status == pool->device->driver->out_of_memory) {
        if (busy)
            return take_busy(pool, stream, busy);
        shrink_to(pool, 0);
        status = budget_allocate(pool->device, pool->kind, size, &address);
    }
    if (status == pool->device->driver->out_of_memory)
        return nullptr;
    if (status != 0)
        device_fail(pool->device, status, "allocating %zu bytes of %s memory", size, kind_names[pool->kind]);
    return add_block(pool, address, size_class);
}

static void *hand_out(BlockPool *pool, Block *block)
{
    block->in_use = true;
    block->handed_out = fences_tick(&pool->device->fences);
    WhimPoolStatistics *statistics = &pool->statistics;
    statistics->requests++;
    statistics->bytes_in_use += size_of_class(block->size_class);
    statistics->peak_bytes = MAX(statistics->peak_bytes, bytes_held(pool));
    pool->has_outgrown_share |= statistics->bytes_in_use > pool->budget.share;
    return block->address;
}

void *block_pool_try(BlockPool *pool, WhimStream *stream, size_t size)
{
    if (size == 0 || size > LARGEST_BLOCK)
        return nullptr;
    device_enter(pool->device);
    int size_class = class_of_size(size);
    pthread_mutex_lock(&pool->lock);
    Block *block = take_cached(pool, stream, size_class);
    if (!block)
        block = take_uncached(pool, stream, size_class);
    void *address = block ? hand_out(pool, block) : nullptr;
    pthread_mutex_unlock(&pool->lock);
    if (address && pool->kind == MEMORY_DEVICE)
        whim_stream_prefetch(stream, address, size);
    return address;
}

void *block_pool_take(BlockPool *pool, WhimStream *stream, size_t size)
{
    void *address = block_pool_try(pool, stream, size);
    if (address || size == 0)
        return address;
    pthread_mutex_lock(&pool->lock);
    char allowed[64] = "";
    if (pool->budget.limit != SIZE_MAX)
        (void)snprintf(allowed, sizeof allowed, " and %zu allowed", pool->budget.limit);
    device_fail(pool->device, pool->device->driver->out_of_memory,
                "allocating %zu bytes of %s memory with %zu in use%s", size,
                pool->kind == MEMORY_DEVICE && pool->device->is_unified ? "managed" : kind_names[pool->kind],
                pool->statistics.bytes_in_use, allowed);
}

void block_pool_give(BlockPool *pool, WhimStream *stream, void *address, BlockUsers users)
{
    if (!address)
        return;
    device_enter(pool->device);
    pthread_mutex_lock(&pool->lock);
    Block *block = table_find(&pool->blocks, key_of(address));
    if (!block || !block->in_use)
        whim_abort("cannot free %p: it is not a %s block in use", address, kind_names[pool->kind]);
    if (users != USED_BY_NONE)
        fence_set_add(&block->fences, stream, users == USED_BY_ANY_STREAM ? block->handed_out : UINT64_MAX);
    block->freed_on = users != USED_BY_NONE ? stream->native : nullptr;
    block->in_use = false;
    TAILQ_INSERT_TAIL(&pool->cached[block->size_class], block, in_class);
    TAILQ_INSERT_TAIL(&pool->all_cached, block, in_age);
    pool->statistics.bytes_in_use -= size_of_class(block->size_class);
    pool->statistics.bytes_cached += size_of_class(block->size_class);
    shrink_to(pool, pool->budget.limit); /* it may have been lowered beneath the blocks in use */
    pthread_mutex_unlock(&pool->lock);
}

size_t block_pool_size_of(BlockPool *pool, const void *address)
{
    pthread_mutex_lock(&pool->lock);
    const Block *block = table_find(&pool->blocks, key_of(address));
    size_t size = block && block->in_use ? size_of_class(block->size_class) : 0;
    pthread_mutex_unlock(&pool->lock);
    return size;
}

void block_pool_trim(BlockPool *pool)
{
    device_enter(pool->device);
    pthread_mutex_lock(&pool->lock);
    shrink_to(pool, 0);
    pool->has_outgrown_share = pool->statistics.bytes_in_use > pool->budget.share;
    pthread_mutex_unlock(&pool->lock);
}

void block_pool_limit(BlockPool *pool, size_t bytes)
{
    device_enter(pool->device);
    pthread_mutex_lock(&pool->lock);
    pool->budget.limit = MIN(bytes, pool->granted.limit);
    pool->budget.share = MIN(pool->budget.limit, pool->granted.share);
    shrink_to(pool, pool->budget.limit);
    pthread_mutex_unlock(&pool->lock);
}

size_t block_pool_share(BlockPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    size_t share = pool->budget.share;
    pthread_mutex_unlock(&pool->lock);
    return share;
}

WhimPoolStatistics block_pool_statistics(BlockPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    WhimPoolStatistics statistics = pool->statistics;
    pthread_mutex_unlock(&pool->lock);
    return statistics;
}
