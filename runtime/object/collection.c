#include "object/collection.h"

#include "collective/broadcast.h"
#include "core/registry.h"
#include "object/member.h"
#include "object/placement.h"

#include <inttypes.h>
#include <stdlib.h>

/* The part of a collection that one worker holds. */
typedef struct {
    const WhimType *type; /* NULL until the creation arrives */
    IndexRange range;
    void **members;
    Fifo early; /* messages that overtook the creation */
} Shard;

static WhimCollection create(const WhimType *type, CollectionKind kind, int64_t size, int home)
{
    Worker *worker = worker_sending("creating chares");
    uint64_t id = placement_id(kind, home, worker_place(worker), worker->collections_made++);
    /* Urgent, because messages that wait for a creation pile up outside the network's flow control. */
    Envelope envelope = {.kind = MESSAGE_CREATE,
                         .priority = INT32_MIN,
                         .collection = id,
                         .index = size,
                         .number = type->entry.number};
    broadcast_start(worker, message_create(&worker->pool, &envelope, NULL, NULL));
    return collection_of(&envelope);
}

WhimCollection whim_array_create(const WhimType *type, int64_t size)
{
    if (size < 0 || size > LARGEST_ARRAY)
        whim_abort("an array of %s cannot have %" PRId64 " elements", type->entry.name, size);
    return create(type, COLLECTION_ARRAY, size, 0);
}

WhimCollection whim_group_create(const WhimType *type)
{
    return create(type, COLLECTION_GROUP, job_worker_count(), 0);
}

WhimCollection whim_node_group_create(const WhimType *type)
{
    return create(type, COLLECTION_NODE_GROUP, layout.rank_count, 0);
}

WhimChare whim_chare_create(const WhimType *type, int rank)
{
    if (rank < 0 || rank >= layout.rank_count)
        whim_abort("cannot create a %s on rank %d of %d", type->entry.name, rank, layout.rank_count);
    return whim_at(create(type, COLLECTION_SINGLE, 1, rank), 0);
}

static Shard *shard_for(Worker *worker, const Message *message)
{
    TableKey key = {.minor = message->envelope.collection};
    Shard *shard = table_find(&worker->shards, key);
    if (!shard) {
        shard = memory_zeroed(1, sizeof *shard);
        table_insert(&worker->shards, key, shard);
    }
    return shard;
}

void collection_handle_create(Worker *worker, Message *message)
{
    WhimCollection collection = collection_of(&message->envelope);
    Shard *shard = shard_for(worker, message);
    shard->type = registry_find(WHIM_TABLE_TYPES, message->envelope.number);
    shard->range = placement_on_worker(collection, worker_place(worker));
    shard->members = memory_zeroed((size_t)shard->range.count, sizeof *shard->members);
    for (int64_t i = 0; i < shard->range.count; i++)
        shard->members[i] = member_create(shard->type, whim_at(collection, shard->range.first + i), worker);
    message_free(&worker->pool, message);
    for (Message *early; (early = fifo_pop(&shard->early));)
        worker_send(worker, worker_place(worker), early);
}

/* Returns NULL, and keeps the message, if the collection does not exist here yet. */
static Shard *shard_or_hold(Worker *worker, Message *message)
{
    Shard *shard = shard_for(worker, message);
    if (shard->type)
        return shard;
    fifo_push(&shard->early, message);
    return NULL;
}

static void invoke(Worker *worker, const Shard *shard, int64_t index, Message *message)
{
    const WhimMethod *method = registry_find(WHIM_TABLE_METHODS, message->envelope.number);
    if (method->type != shard->type)
        whim_abort("%s is a method of %s but was sent to a chare of type %s", method->entry.name,
                   method->type->entry.name, shard->type->entry.name);
    worker->running = message;
    method->call(shard->members[index - shard->range.first], message_args(message));
    worker->running = NULL;
}

void collection_handle_invoke(Worker *worker, Message *message)
{
    const Shard *shard = shard_or_hold(worker, message);
    if (!shard)
        return;
    invoke(worker, shard, message->envelope.index, message);
    message_free(&worker->pool, message);
}

/* In chaos mode each member gets a message of its own, so that members also fall out of step. */
static void invoke_later(Worker *worker, int64_t index, Message *broadcast)
{
    Message *message = message_clone(&worker->pool, broadcast);
    message->envelope.kind = MESSAGE_INVOKE;
    message->envelope.index = index;
    worker_send(worker, worker_place(worker), message);
}

void collection_handle_broadcast(Worker *worker, Message *message)
{
    const Shard *shard = shard_or_hold(worker, message);
    if (!shard)
        return;
    message->shared |= shard->range.count > 1;
    for (int64_t index = shard->range.first; index < shard->range.first + shard->range.count; index++) {
        if (worker->chaos.enabled)
            invoke_later(worker, index, message);
        else
            invoke(worker, shard, index, message);
    }
    message_free(&worker->pool, message);
}

static void destroy_shard(void *value)
{
    Shard *shard = value;
    if (!shard->type)
        whim_abort("a message was sent to a collection that this job never created");
    for (int64_t i = 0; i < shard->range.count; i++)
        member_destroy(shard->type, shard->members[i]);
    free(shard->members);
    free(shard);
}

void collections_close(Worker *worker)
{
    table_clear(&worker->shards, destroy_shard);
}
