/* The part of a collection that one worker holds. It is all inline because every message passes through. */
#ifndef WHIM_OBJECT_SHARD_H
#define WHIM_OBJECT_SHARD_H

#include "core/registry.h"
#include "core/worker.h"
#include "object/member.h"
#include "object/placement.h"
#include "trace/profile.h"

#include <whimbrel/grid.h>

typedef struct {
    const WhimType *type; /* NULL until the creation arrives */
    WhimCollection collection;
    WhimPoint shape;
    IndexRange range; /* the members whose home is this worker */
    void **members;   /* one for each of the range; NULL in a movable array */
    Fifo early;       /* messages that overtook the creation */

    /* Only in a movable array. */
    struct Route *routes; /* one for each of the range */
    Table residents;      /* the elements that are here now, by index */
    Message *map;         /* its data is each element's worker after a balancing; NULL before the first */
    WhimChare balancer;   /* serves this worker's calls of whim_balance; zeroed before the first */
} Shard;

/* The type of the runtime's own methods that run on a chare of any type. */
typedef WhimNothing WhimAnyChare;
WHIM_DECLARE_CHARE(WhimAnyChare);

static inline bool place_is_here(const Worker *worker, Place place)
{
    return place.rank == layout.rank && place.worker == worker->index;
}

static inline bool shard_is_movable(const Shard *shard)
{
    return placement_is_movable(shard->collection.id);
}

static inline bool shard_is_home_of(const Shard *shard, int64_t index)
{
    return index >= shard->range.first && index < shard->range.first + shard->range.count;
}

static inline void *shard_member(const Shard *shard, int64_t index)
{
    return shard->members[index - shard->range.first];
}

static inline Shard *shard_find(const Worker *worker, uint64_t collection_id)
{
    return table_find(&worker->shards, (TableKey){.minor = collection_id});
}

static inline Shard *shard_of(const Member *member)
{
    return shard_find(member->worker, member->chare.collection.id);
}

/* Adds an empty one if need be. */
static inline Shard *shard_for(Worker *worker, uint64_t collection_id)
{
    Shard *shard = shard_find(worker, collection_id);
    if (!shard) {
        shard = memory_zeroed(1, sizeof *shard);
        table_insert(&worker->shards, (TableKey){.minor = collection_id}, shard);
    }
    return shard;
}

/* Returns NULL, and keeps the message, if the collection does not exist here yet. */
static inline Shard *shard_or_hold(Worker *worker, Message *message)
{
    Shard *shard = shard_for(worker, message->envelope.collection);
    if (shard->type)
        return shard;
    fifo_push(&shard->early, message);
    return NULL;
}

static inline void shard_invoke(Worker *worker, const Shard *shard, void *self, Message *message)
{
    const WhimMethod *method = registry_find(WHIM_TABLE_METHODS, message->envelope.number);
    if (method->type != shard->type && method->type != &whim_type_WhimAnyChare)
        whim_abort("%s is a method of %s but was sent to a chare of type %s", method->entry.name,
                   method->type->entry.name, shard->type->entry.name);
    worker->running = message;
    profile_call(worker->profile, method, self, message_args(message));
    worker->running = NULL;
}

#endif
