#include "gpu/pool.h"

#include "core/memory.h"
#include "core/table.h"
#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/size_class.h"

#include <stdlib.h>
#include <whimbrel/job.h>

typedef struct Block {
    BlockPool *pool;
    void *address;
    int size_class;
    bool in_use;
    void *fence;     /* an event, recorded at each free */
    void *fenced_by; /* the stream that may not have passed the fence, or NULL */
    TAILQ_ENTRY(Block) link;
} Block;

typedef TAILQ_HEAD(, Block) BlockList;

struct BlockPool {
    WhimDevice *device;
    MemoryKind kind;
    /* Held across the driver's allocations too: otherwise one thread could give up on memory while another
     * is releasing the cache. */
    pthread_mutex_t lock;
    Table blocks;                   /* all of them, by address */
    BlockList cached[SIZE_CLASSES]; /* in the order of their frees */
    WhimPoolStatistics statistics;
};

static const char *const kind_names[MEMORY_KINDS] = {[MEMORY_DEVICE] = "device", [MEMORY_PINNED] = "pinned"};

static TableKey key_of(const void *address)
{
    return (TableKey){.minor = (uintptr_t)address};
}

BlockPool *block_pool_create(WhimDevice *device, MemoryKind kind)
{
    BlockPool *pool = memory_alloc(sizeof *pool);
    *pool = (BlockPool){.device = device, .kind = kind, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (int size_class = 0; size_class < SIZE_CLASSES; size_class++)
        TAILQ_INIT(&pool->cached[size_class]);
    return pool;
}

static void release_block(void *entry)
{
    Block *block = entry;
    WhimDevice *device = block->pool->device;
    if (block->fenced_by)
        device_check(device, device->driver->event_synchronize(block->fence), "waiting for a freed block");
    device_check(device, device->driver->event_destroy(block->fence), "destroying an event");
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

static void uncache(BlockPool *pool, Block *block)
{
    TAILQ_REMOVE(&pool->cached[block->size_class], block, link);
    pool->statistics.bytes_cached -= size_of_class(block->size_class);
}

static void release_cache(BlockPool *pool)
{
    for (int size_class = 0; size_class < SIZE_CLASSES; size_class++) {
        Block *next = NULL;
        for (Block *block = TAILQ_FIRST(&pool->cached[size_class]); block; block = next) {
            next = TAILQ_NEXT(block, link);
            uncache(pool, block);
            table_remove(&pool->blocks, key_of(block->address));
            release_block(block);
            pool->statistics.releases++;
        }
    }
}

static bool fence_is_passed(BlockPool *pool, Block *block)
{
    int status = pool->device->driver->event_query(block->fence);
    if (status == pool->device->driver->not_ready)
        return false;
    device_check(pool->device, status, "checking a freed block");
    block->fenced_by = NULL;
    return true;
}

static bool is_reusable(BlockPool *pool, Block *block, const void *stream)
{
    /* A stream orders its own uses of device memory, but the host writes to pinned memory at once. */
    bool in_stream_order = pool->kind == MEMORY_DEVICE && block->fenced_by == stream;
    return !block->fenced_by || in_stream_order || fence_is_passed(pool, block);
}

static Block *take_cached(BlockPool *pool, const void *stream, int size_class)
{
    /* A stream that has not passed one free has not passed the later ones: that spares most queries. */
    const void *busy = NULL;
    for (Block *block = TAILQ_FIRST(&pool->cached[size_class]); block; block = TAILQ_NEXT(block, link)) {
        if (busy && block->fenced_by == busy)
            continue;
        if (is_reusable(pool, block, stream)) {
            uncache(pool, block);
            return block;
        }
        busy = block->fenced_by;
    }
    return NULL;
}

static void *allocate_memory(BlockPool *pool, size_t size)
{
    const GpuDriver *driver = pool->device->driver;
    void *address = NULL;
    int status = driver->out_of_memory;
    if (size <= LARGEST_BLOCK) {
        size_t rounded = size_of_class(class_of_size(size));
        status = driver->allocate(pool->kind, rounded, &address);
        if (status == driver->out_of_memory) {
            release_cache(pool);
            status = driver->allocate(pool->kind, rounded, &address);
        }
    }
    if (status != 0)
        device_fail(pool->device, status, "allocating %zu bytes of %s memory with %zu in use", size,
                    kind_names[pool->kind], pool->statistics.bytes_in_use);
    return address;
}

static Block *take_new(BlockPool *pool, size_t size)
{
    void *address = allocate_memory(pool, size);
    Block *block = memory_alloc(sizeof *block);
    *block = (Block){.pool = pool, .address = address, .size_class = class_of_size(size)};
    device_check(pool->device, pool->device->driver->event_create(&block->fence), "creating an event");
    table_insert(&pool->blocks, key_of(address), block);
    pool->statistics.allocations++;
    return block;
}

static void count_request(WhimPoolStatistics *statistics, size_t size)
{
    statistics->requests++;
    statistics->bytes_in_use += size;
    size_t held = statistics->bytes_in_use + statistics->bytes_cached;
    if (held > statistics->peak_bytes)
        statistics->peak_bytes = held;
}

void *block_pool_take(BlockPool *pool, void *stream, size_t size)
{
    if (size == 0)
        return NULL;
    device_enter(pool->device);
    pthread_mutex_lock(&pool->lock);
    Block *block = size <= LARGEST_BLOCK ? take_cached(pool, stream, class_of_size(size)) : NULL;
    if (!block)
        block = take_new(pool, size);
    block->in_use = true;
    count_request(&pool->statistics, size_of_class(block->size_class));
    void *address = block->address;
    pthread_mutex_unlock(&pool->lock);
    return address;
}

static void set_fence(BlockPool *pool, Block *block, void *stream)
{
    WhimDevice *device = pool->device;
    /* A block that was reused in stream order may still be behind its last fence, which the new one must
     * not overtake. */
    if (block->fenced_by && block->fenced_by != stream)
        device_check(device, device->driver->stream_wait_event(stream, block->fence), "freeing a block");
    device_check(device, device->driver->event_record(block->fence, stream), "freeing a block");
    block->fenced_by = stream;
}

void block_pool_give(BlockPool *pool, void *stream, void *address)
{
    device_enter(pool->device);
    pthread_mutex_lock(&pool->lock);
    Block *block = table_find(&pool->blocks, key_of(address));
    if (!block || !block->in_use)
        whim_abort("cannot free %p: it is not a %s block in use", address, kind_names[pool->kind]);
    if (stream)
        set_fence(pool, block, stream);
    block->in_use = false;
    TAILQ_INSERT_TAIL(&pool->cached[block->size_class], block, link);
    pool->statistics.bytes_in_use -= size_of_class(block->size_class);
    pool->statistics.bytes_cached += size_of_class(block->size_class);
    pthread_mutex_unlock(&pool->lock);
}

WhimPoolStatistics block_pool_statistics(BlockPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    WhimPoolStatistics statistics = pool->statistics;
    pthread_mutex_unlock(&pool->lock);
    return statistics;
}
