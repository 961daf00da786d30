/* Spawned chares, from their first method to their end. A handle names a worker, one of its slots and a
 * serial number. Slots are reused and serials never, so a message that comes too late is recognised. */
#ifndef WHIM_SPAWN_SPAWNED_H
#define WHIM_SPAWN_SPAWNED_H

#include "core/stall_notes.h"
#include "core/worker.h"
#include "object/placement.h"

static inline bool spawned_is(uint64_t id)
{
    return id >> KIND_SHIFT == COLLECTION_SPAWNED;
}

static inline uint64_t spawned_id(Place place, size_t slot)
{
    return (uint64_t)COLLECTION_SPAWNED << KIND_SHIFT | (uint64_t)place.rank << HOME_SHIFT |
           (uint64_t)place.worker << SERIAL_BITS | slot;
}

static inline Place spawned_place(uint64_t id)
{
    Place place = {placement_home_field(id), (int)(id >> SERIAL_BITS & ((1U << JOB_WORKER_BITS) - 1))};
    if (place.rank >= layout.rank_count || place.worker >= layout.worker_count)
        whim_abort("a handle names a spawned chare of another job");
    return place;
}

static inline size_t spawned_count(const Worker *worker)
{
    return worker->spawned.alive;
}

/* NULL unless the chare lives on this worker. */
void *spawned_find(const Worker *worker, WhimChare chare);
/* The chare must live on this worker. */
const WhimType *spawned_type(const Worker *worker, WhimChare chare);

/* These take over the message. The first makes a chare for a seed, and runs its first method. */
void spawned_start(Worker *worker, Message *seed);
void spawned_handle_invoke(Worker *worker, Message *message);

void spawned_note_waits(const Worker *worker, StallNotes *notes);
/* Destroys those that never ended. */
void spawned_close(Worker *worker);

#endif
