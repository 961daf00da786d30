#include "core/seed_queue.h"

#include "base/spin.h"

#include <stdlib.h>

static NEVER_INLINE void await_unlock(SeedQueue *queue)
{
    for (size_t turn = 1; atomic_load_explicit(&queue->locked, memory_order_relaxed); turn++)
        spin_once(turn);
}

static ALWAYS_INLINE void lock(SeedQueue *queue)
{
    while (atomic_exchange_explicit(&queue->locked, true, memory_order_acquire))
        await_unlock(queue);
}

static void unlock(SeedQueue *queue)
{
    atomic_store_explicit(&queue->locked, false, memory_order_release);
}

static size_t level_count(const SeedLevel *level)
{
    return level->end - level->oldest;
}

static Message **level_at(const SeedLevel *level, size_t position)
{
    return &level->seeds[position & (level->capacity - 1)];
}

static void level_free_ring(const SeedLevel *level)
{
    if (level->capacity > 1)
        free(level->seeds);
}

static NEVER_INLINE void level_grow(SeedLevel *level)
{
    SeedLevel old = *level;
    level->capacity = old.capacity ? 2 * old.capacity : 1;
    level->seeds = old.capacity ? memory_alloc(checked_product(level->capacity, sizeof *level->seeds))
                                : &level->first_ring;
    for (size_t position = old.oldest; position != old.end; position++)
        *level_at(level, position) = *level_at(&old, position);
    level_free_ring(&old);
}

static TableKey key_of(int32_t priority)
{
    return (TableKey){.minor = (uint32_t)priority};
}

static NEVER_INLINE SeedLevel *ranked_level_for(SeedQueue *queue, int32_t priority)
{
    SeedLevel *level = table_find(&queue->levels, key_of(priority));
    if (!level) {
        level = memory_zeroed(1, sizeof *level);
        level->priority = priority;
        table_insert(&queue->levels, key_of(priority), level);
        heap_push(&queue->ranked, priority, level);
    }
    return level;
}

static SeedLevel *most_urgent(SeedQueue *queue)
{
    if (queue->ranked.count && (queue->ranked.items[0].key < 0 || !level_count(&queue->ordinary)))
        return queue->ranked.items[0].value;
    return &queue->ordinary;
}

static NEVER_INLINE void drop_first_ranked(SeedQueue *queue)
{
    SeedLevel *level = heap_pop(&queue->ranked);
    table_remove(&queue->levels, key_of(level->priority));
    level_free_ring(level);
    free(level);
}

/* Only the most urgent level loses seeds, so no other can have become empty. */
static ALWAYS_INLINE void publish_and_unlock(SeedQueue *queue, const SeedLevel *changed, size_t count)
{
    if (changed != &queue->ordinary && !level_count(changed))
        drop_first_ranked(queue);
    atomic_store_explicit(&queue->count, count, memory_order_relaxed);
    atomic_store_explicit(&queue->priority, most_urgent(queue)->priority, memory_order_relaxed);
    unlock(queue);
}

void seed_queue_push(SeedQueue *queue, Message *seed)
{
    int32_t priority = seed->envelope.priority;
    lock(queue);
    SeedLevel *level = priority ? ranked_level_for(queue, priority) : &queue->ordinary;
    if (level_count(level) == level->capacity)
        level_grow(level);
    *level_at(level, level->end++) = seed;
    publish_and_unlock(queue, level, seed_queue_count(queue) + 1);
}

Message *seed_queue_pop(SeedQueue *queue)
{
    lock(queue);
    SeedLevel *level = most_urgent(queue);
    Message *seed = level_count(level) ? *level_at(level, --level->end) : NULL;
    publish_and_unlock(queue, level, seed_queue_count(queue) - (seed != NULL));
    return seed;
}

size_t seed_queue_take_oldest(SeedQueue *queue, size_t divisor, Message *taken[MOST_SEEDS_TAKEN])
{
    lock(queue);
    SeedLevel *level = most_urgent(queue);
    size_t wanted = 1 + level_count(level) / divisor, count = 0;
    while (count < wanted && count < MOST_SEEDS_TAKEN && level_count(level))
        taken[count++] = *level_at(level, level->oldest++);
    publish_and_unlock(queue, level, seed_queue_count(queue) - count);
    return count;
}

bool seed_queue_is_surely_empty(SeedQueue *queue)
{
    lock(queue);
    bool empty = seed_queue_count(queue) == 0;
    unlock(queue);
    return empty;
}

void seed_queue_close(SeedQueue *queue)
{
    level_free_ring(&queue->ordinary);
    heap_close(&queue->ranked);
    table_clear(&queue->levels, free);
}
