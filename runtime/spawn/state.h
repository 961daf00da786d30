/* What a worker keeps for spawning, besides its seeds. All of it starts zeroed. */
#ifndef WHIM_SPAWN_STATE_H
#define WHIM_SPAWN_STATE_H

#include "core/external.h"

/* The spawned chares that live on a worker. */
typedef struct {
    struct SpawnSlot *slots;
    size_t slot_count, slot_capacity;
    uint32_t *first_free; /* by type */
    const WhimType *last_type;
    uint32_t *last_first_free; /* that type's */
    size_t spare_bytes;        /* kept by free slots */
    size_t alive;
    int64_t made;
    const void *running; /* the one whose method is on the stack */
    bool ending;         /* it has called whim_end */
} SpawnedChares;

/* Each has a bit for each of the worker's lifelines. */
typedef struct {
    uint32_t fed;   /* outward: has had a gift, and has not asked since */
    uint32_t spent; /* inward: has brought a gift, and has not been asked since */
    WhimIdleHook ask_when_idle;
} Lifelines;

#endif
