#include "object/migration.h"

#include "collective/broadcast.h"
#include "collective/contribution.h"
#include "collective/section.h"
#include "object/home.h"
#include "object/relay.h"
#include "object/sparse.h"

#include <whimbrel/migration.h>

void migration_send_step(Worker *worker, Place to, MigrationStep step, WhimChare chare, const Move *move,
                         void *packed, size_t packed_size)
{
    Envelope envelope = step_envelope(step, chare, move ? sizeof *move : 0, packed_size);
    worker_send(worker, to, message_adopt(&worker->pool, &envelope, move, packed));
}

void migration_request(Worker *worker, WhimChare chare, const Move *move)
{
    migration_send_step(worker, placement_find(chare), STEP_REQUEST, chare, move, NULL, 0);
}

void migration_require_movable(WhimCollection collection, const char *call)
{
    if (placement_kind(collection) != COLLECTION_MOVABLE_ARRAY)
        whim_abort("%s needs an array whose type has a .pack function", call);
}

void whim_migrate(WhimChare element, int rank, int worker, WhimCallback done)
{
    Worker *caller = worker_sending("whim_migrate");
    migration_require_movable(element.collection, "whim_migrate");
    if (rank < 0 || rank >= layout.rank_count || worker < 0 || worker >= layout.worker_count)
        whim_abort("cannot migrate to rank %d of %d, worker %d of %d", rank, layout.rank_count, worker,
                   layout.worker_count);
    MoveCause cause = rank == layout.rank && whim_local(element) ? MOVE_ASKED_LOCALLY : MOVE_ASKED;
    migration_request(caller, element, &(Move){.to = {rank, worker}, .cause = cause, .done = done});
}

void migration_publish_plan(Worker *worker, WhimCollection array, const int *hosts)
{
    Envelope envelope =
        step_envelope(STEP_PLAN, whim_at(array, array.size), 0, (size_t)array.size * sizeof *hosts);
    broadcast_start(worker, message_create(&worker->pool, &envelope, NULL, hosts));
}

/* Keeping the message lets a process's workers share one copy of a large plan. */
static void handle_plan(Worker *worker, Shard *shard, Message *message)
{
    if (shard->plan)
        message_free(&worker->pool, shard->plan);
    shard->plan = message;
}

Place migration_best_guess(const Worker *worker, WhimChare chare, Place home)
{
    const Shard *shard = shard_find(worker, chare.collection.id);
    if (!shard)
        return home;
    if (resident_find(shard, chare.index))
        return worker_place(worker);
    return shard->plan ? place_numbered(((const int *)message_data(shard->plan))[chare.index]) : home;
}

void migration_deliver(Worker *worker, Shard *shard, Message *message)
{
    int64_t index = message->envelope.index;
    Resident *resident = resident_find(shard, index);
    if (resident) {
        resident_invoke(worker, shard, resident, message);
        message_free(&worker->pool, message);
        return;
    }
    Place home = placement_find(whim_at(shard->collection, index));
    if (place_is_here(worker, home))
        home_forward(worker, home_route_for(shard, index), message);
    else
        worker_send(worker, home, message);
}

void migration_send_back(Worker *worker, Shard *shard, Message *message)
{
    message->envelope.kind = MESSAGE_INVOKE;
    message->envelope.priority = MOST_URGENT;
    migration_deliver(worker, shard, message);
}

void migration_handle_forwarded(Worker *worker, Message *message)
{
    Shard *shard = shard_for(worker, message->envelope.collection);
    if (relay_is(message))
        relay_handle(worker, shard, message);
    else
        resident_handle_forwarded(worker, shard, message);
}

void migration_handle_step(Worker *worker, Message *message)
{
    static void (*const handlers[])(Worker *worker, Shard *shard, Message *message) = {
        [STEP_REQUEST] = home_handle_request,
        [STEP_LEAVE] = resident_handle_leave,
        [STEP_ARRIVE] = resident_handle_arrive,
        [STEP_SETTLED] = home_handle_settled,
        [STEP_PLAN] = handle_plan,
        [STEP_INSERT] = sparse_handle_insert,
        [STEP_DELETE] = sparse_handle_delete,
        [STEP_ERASE] = sparse_handle_erase,
        [STEP_CONTRIBUTION] = contribution_handle,
        [STEP_FREE_SECTION] = section_handle_free,
    };
    if (message->envelope.number == STEP_OPEN_SECTION) {
        section_handle_open(worker, message);
        return;
    }
    Shard *shard = shard_or_hold(worker, message);
    if (shard)
        handlers[message->envelope.number](worker, shard, message);
}
