/* The seeds that wait at one worker, by priority and then by age. Any worker of the process may take some, so
 * there is a lock; it stays in the owner's cache while nobody is idle. A zeroed queue is empty. */
#ifndef WHIM_CORE_SEED_QUEUE_H
#define WHIM_CORE_SEED_QUEUE_H

#include "base/queue.h"
#include "base/table.h"

#include <stdatomic.h>

/* The seeds of one priority, in a ring. */
typedef struct {
    Message **seeds;
    size_t oldest, end; /* they only index the ring modulo its capacity, a power of two */
    size_t capacity;
    int32_t priority;
    Message *first_ring; /* in a best-first search, few levels ever hold a second seed */
} SeedLevel;

typedef struct {
    alignas(CACHE_LINE) atomic_bool locked;
    _Atomic int32_t priority; /* the lowest, while there are seeds */
    atomic_size_t count;
    SeedLevel ordinary; /* priority 0 */
    Heap ranked;        /* the other levels; none is empty */
    Table levels;       /* the same, by priority */
} SeedQueue;

enum { MOST_SEEDS_TAKEN = 16 };

/* Only the owner. The first takes over the seed; the second returns the newest of the most urgent, or NULL.
 */
void seed_queue_push(SeedQueue *queue, Message *seed);
Message *seed_queue_pop(SeedQueue *queue);
/* Takes the oldest of the most urgent seeds, and one more for every `divisor` of their priority, oldest
 * first. Returns how many it took. */
size_t seed_queue_take_oldest(SeedQueue *queue, size_t divisor, Message *taken[MOST_SEEDS_TAKEN]);
/* Takes the lock, so either this sees a push, or the pusher goes on to see what the caller did before. */
bool seed_queue_is_surely_empty(SeedQueue *queue);
void seed_queue_close(SeedQueue *queue);

/* These two are hints, except that the owner never sees too few seeds. */
static inline size_t seed_queue_count(const SeedQueue *queue)
{
    return atomic_load_explicit(&queue->count, memory_order_relaxed);
}

static inline int32_t seed_queue_priority(const SeedQueue *queue)
{
    return atomic_load_explicit(&queue->priority, memory_order_relaxed);
}

#endif
