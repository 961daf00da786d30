#include "object/collection.h"

#include "collective/broadcast.h"
#include "core/registry.h"
#include "object/home.h"
#include "object/member.h"
#include "object/migration.h"
#include "object/resident.h"

#include <inttypes.h>
#include <stdlib.h>

WHIM_CHARE(WhimAnyChare);

static WhimPoint row_of(int64_t size)
{
    return (WhimPoint){size, 1, 1};
}

static int64_t size_of(WhimPoint shape)
{
    return shape.x * shape.y * shape.z;
}

static WhimCollection create(const WhimType *type, CollectionKind kind, WhimPoint shape, int home)
{
    Worker *worker = worker_sending("creating chares");
    uint64_t id = placement_id(kind, home, worker_place(worker), worker->collections_made++);
    /* Urgent, because messages that wait for a creation pile up outside the network's flow control. */
    Envelope envelope = {.kind = MESSAGE_CREATE,
                         .priority = INT32_MIN,
                         .collection = id,
                         .index = size_of(shape),
                         .args_size = sizeof shape,
                         .number = type->entry.number};
    broadcast_start(worker, message_create(&worker->pool, &envelope, &shape, NULL));
    return collection_of(&envelope);
}

WhimCollection collection_create_array(const WhimType *type, WhimPoint shape)
{
    int64_t size = size_of(shape);
    if (size < 0 || size > LARGEST_ARRAY)
        whim_abort("an array of %s cannot have %" PRId64 " elements", type->entry.name, size);
    return create(type, type->pack ? COLLECTION_MOVABLE_ARRAY : COLLECTION_ARRAY, shape, 0);
}

WhimCollection whim_array_create(const WhimType *type, int64_t size)
{
    return collection_create_array(type, row_of(size));
}

WhimCollection whim_group_create(const WhimType *type)
{
    return create(type, COLLECTION_GROUP, row_of(job_worker_count()), 0);
}

WhimCollection whim_node_group_create(const WhimType *type)
{
    return create(type, COLLECTION_NODE_GROUP, row_of(layout.rank_count), 0);
}

WhimChare whim_chare_create(const WhimType *type, int rank)
{
    if (rank < 0 || rank >= layout.rank_count)
        whim_abort("cannot create a %s on rank %d of %d", type->entry.name, rank, layout.rank_count);
    return whim_at(create(type, COLLECTION_SINGLE, row_of(1), rank), 0);
}

static void create_members(Worker *worker, Shard *shard)
{
    shard->members = memory_zeroed((size_t)shard->range.count, sizeof *shard->members);
    for (int64_t i = 0; i < shard->range.count; i++)
        shard->members[i] =
            member_create(shard->type, whim_at(shard->collection, shard->range.first + i), worker);
}

void collection_handle_create(Worker *worker, Message *message)
{
    Shard *shard = shard_for(worker, message->envelope.collection);
    shard->collection = collection_of(&message->envelope);
    shard->shape = *(const WhimPoint *)message_args(message);
    shard->type = registry_find(WHIM_TABLE_TYPES, message->envelope.number);
    shard->range = placement_on_worker(shard->collection, worker_place(worker));
    if (shard_is_movable(shard))
        home_open(worker, shard);
    else
        create_members(worker, shard);
    message_free(&worker->pool, message);
    for (Message *early; (early = fifo_pop(&shard->early));)
        worker_send(worker, worker_place(worker), early);
}

void collection_handle_invoke(Worker *worker, Message *message)
{
    Shard *shard = shard_or_hold(worker, message);
    if (!shard)
        return;
    if (shard_is_movable(shard)) {
        migration_deliver(worker, shard, message);
        return;
    }
    shard_invoke(worker, shard, shard_member(shard, message->envelope.index), message);
    message_free(&worker->pool, message);
}

static Message *copy_for_member(Worker *worker, Message *broadcast, int64_t index)
{
    Message *message = message_clone(&worker->pool, broadcast);
    message->envelope.kind = MESSAGE_INVOKE;
    message->envelope.index = index;
    return message;
}

/* Those that are away are served first, so that their workers need not wait for this one's methods. */
static void broadcast_to_movable(Worker *worker, Shard *shard, Message *message)
{
    int64_t first = shard->range.first, end = first + shard->range.count;
    for (int64_t index = first; index < end; index++)
        if (!resident_find(shard, index))
            home_forward(worker, shard, copy_for_member(worker, message, index));
    worker_flush(worker);
    for (int64_t index = first; index < end; index++) {
        Resident *resident = resident_find(shard, index);
        if (resident)
            resident_invoke(worker, shard, resident, message);
    }
}

void collection_handle_broadcast(Worker *worker, Message *message)
{
    Shard *shard = shard_or_hold(worker, message);
    if (!shard)
        return;
    message->shared |= shard->range.count > 1;
    int64_t first = shard->range.first, end = first + shard->range.count;
    if (worker->chaos.enabled) {
        /* Each member gets a message of its own, so that members also fall out of step. */
        for (int64_t index = first; index < end; index++)
            worker_send(worker, worker_place(worker), copy_for_member(worker, message, index));
    } else if (shard_is_movable(shard)) {
        broadcast_to_movable(worker, shard, message);
    } else {
        for (int64_t index = first; index < end; index++)
            shard_invoke(worker, shard, shard_member(shard, index), message);
    }
    message_free(&worker->pool, message);
}

void *whim_local(WhimChare chare)
{
    Worker *worker = worker_sending("whim_local");
    Place home = placement_find(chare);
    const Shard *shard = shard_find(worker, chare.collection.id);
    if (!shard || !shard->type)
        return NULL;
    if (!shard_is_movable(shard))
        return place_is_here(worker, home) ? shard_member(shard, chare.index) : NULL;
    const Resident *resident = resident_find(shard, chare.index);
    return resident ? resident->self : NULL;
}

static void destroy_shard(void *value)
{
    Shard *shard = value;
    if (!shard->type)
        whim_abort("a message was sent to a collection that this job never created");
    for (int64_t i = 0; shard->members && i < shard->range.count; i++)
        member_destroy(shard->type, shard->members[i]);
    residents_close(shard);
    free(shard->routes);
    if (shard->map)
        message_free(NULL, shard->map);
    free(shard->members);
    free(shard);
}

void collections_close(Worker *worker)
{
    table_clear(&worker->shards, destroy_shard);
}
