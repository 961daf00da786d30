/* The part of a collection that one worker holds. Most is inline because every message passes through. */
#ifndef WHIM_OBJECT_SHARD_H
#define WHIM_OBJECT_SHARD_H

#include "base/registry.h"
#include "core/worker.h"
#include "object/member.h"
#include "object/meter.h"
#include "object/placement.h"
#include "trace/profile.h"

/* Counts of members, where the handle does not give them. */
typedef struct {
    int64_t total, in_process;
    int64_t collected_here; /* those whose contributions pass through this worker */
} Census;

/* The elements of a sparse array that were inserted or deleted since the last commit. */
typedef struct {
    struct Change *items;
    size_t count, capacity;
} Changes;

typedef struct Shard {
    WhimCollection collection; /* only the id until the creation arrives */
    bool is_ready;             /* created, and not being restored */
    int stored_version;        /* of its type, in the checkpoint that it is restored from */
    const WhimType *type;
    IndexRange range; /* the members whose home is this worker; with a map, only the count has a meaning */
    void **members;   /* one for each of the range; NULL in a routed array */
    WhimPoint shape;
    Fifo early;    /* messages that came before it was ready, or that a commit is about to release */
    Census census; /* only with a map, and in a section */

    /* Only in a routed array. */
    struct Route *routes;  /* without a map: one for each of the range */
    struct Route **roster; /* with a map: one for each of the range, in index order */
    Table directory;       /* with a map: every route by index, those of absent elements included */
    Table visitors;        /* the residents that are here, but have another home */
    Table overtakers;      /* contributions that came before earlier ones, by index and sequence */
    Fifo uncommitted;      /* parts of reductions from elements that have yet to join */
    Message *plan;         /* its data is each element's worker after a balancing; NULL before the first */
    Meter meter;

    /* Only in a sparse array. */
    Changes changes;
    uint64_t commits;

    /* Only in a section. */
    struct Section *section;
    Fifo early_contributions; /* unlike other messages, they must keep their order */
} Shard;

/* The type of the runtime's own methods that run on a chare of any type. */
typedef WhimNothing WhimAnyChare;
WHIM_DECLARE_CHARE(WhimAnyChare);

static inline TableKey index_key(int64_t index)
{
    return (TableKey){.minor = (uint64_t)index};
}

static inline bool place_is_here(const Worker *worker, Place place)
{
    return place.rank == layout.rank && place.worker == worker->index;
}

static inline void *shard_member(const Shard *shard, int64_t index)
{
    return shard->members[index - shard->range.first];
}

static inline Shard *shard_find(const Worker *worker, uint64_t collection_id)
{
    Shard *last = worker->last_shard;
    if (last && last->collection.id == collection_id)
        return last;
    return table_find(&worker->shards, (TableKey){.minor = collection_id});
}

static inline Shard *shard_of(const Member *member)
{
    return shard_find(member->worker, member->chare.collection.id);
}

/* For a loop over the slots of worker->shards. NULL for a free one. */
static inline Shard *shard_in_slot(const Worker *worker, size_t slot)
{
    return worker->shards.slots[slot].value;
}

Shard *shard_add(Worker *worker, uint64_t collection_id);
/* Forgets and frees a shard whose contents are gone. */
void shard_remove(Worker *worker, Shard *shard);
/* Lets messages in, starting with those that have waited. */
void shard_make_ready(Worker *worker, Shard *shard);
void shard_resend_early(Worker *worker, Shard *shard);
/* `counts` says how many members each worker of the job is home to. */
void shard_take_census(const Worker *worker, Shard *shard, const int64_t *counts);
[[noreturn]] void shard_refuse_method(const Shard *shard, const WhimMethod *method);

/* Adds an empty one if need be. */
static inline Shard *shard_for(Worker *worker, uint64_t collection_id)
{
    Shard *shard = shard_find(worker, collection_id);
    return worker->last_shard = shard ? shard : shard_add(worker, collection_id);
}

/* Returns NULL, and keeps the message, if the collection is not ready here yet. */
static inline Shard *shard_or_hold(Worker *worker, Message *message)
{
    Shard *shard = shard_for(worker, message->envelope.collection);
    if (shard->is_ready)
        return shard;
    fifo_push(&shard->early, message);
    return NULL;
}

static inline const WhimMethod *method_of(const Message *message)
{
    return registry_find(WHIM_TABLE_METHODS, message->envelope.number);
}

static inline void shard_invoke(Worker *worker, const Shard *shard, void *self, Message *message)
{
    const WhimMethod *method = method_of(message);
    if (method->type != shard->type && method->type != &whim_type_WhimAnyChare)
        shard_refuse_method(shard, method);
    worker->running = message;
    profile_call(worker->profile, method, self, message_args(message));
    worker->running = NULL;
}

#endif
