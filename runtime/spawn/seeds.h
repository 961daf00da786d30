/* A seed is the first message of a chare that does not exist yet. It counts as work from the spawn until that
 * method returns. A worker starts its own newest seed, so a recursion goes depth first. An idle one steals
 * the oldest from another worker of its process, which need not take part and may be deep in a method. */
#ifndef WHIM_SPAWN_SEEDS_H
#define WHIM_SPAWN_SEEDS_H

#include "core/worker.h"

/* Messages end chares and seeds make more, so messages of the same priority go first, but only this many. */
enum { MOST_MESSAGES_BEFORE_A_SEED = 16 };

/* Chooses between the worker's own seeds and its ready messages. */
static inline bool seeds_go_next(Worker *worker)
{
    if (!seed_queue_count(&worker->seeds))
        return false;
    if (!worker->ready.count)
        return true;
    int32_t of_seed = seed_queue_priority(&worker->seeds), of_message = run_queue_priority(&worker->ready);
    return of_seed != of_message ? of_seed < of_message
                                 : ++worker->messages_before_seed > MOST_MESSAGES_BEFORE_A_SEED;
}

/* Does nothing if a thief has come first. */
void seeds_start_own(Worker *worker);
/* Returns whether it has stolen and started a seed. */
bool seeds_steal(Worker *worker);
/* A hint for a worker that spins. */
bool seeds_seem_to_wait(void);

/* Follows sleeper_announce. Returns whether the worker may sleep: no seed waits, and the next wakes somebody.
 */
bool seeds_begin_sleep(void);
void seeds_end_sleep(Worker *worker);

/* For a seed from another process, or one that chaos has sent. */
void seeds_handle_arrival(Worker *worker, Message *seed);

#endif
