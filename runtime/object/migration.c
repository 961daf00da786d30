#include "object/migration.h"

#include "collective/broadcast.h"
#include "object/home.h"
#include "object/resident.h"

#include <whimbrel/migration.h>

void migration_send_step(Worker *worker, Place to, MigrationStep step, WhimChare chare, const Move *move,
                         void *packed, size_t packed_size)
{
    /* Urgent, because the element's messages wait at its home until the move is over. */
    Envelope envelope = {.kind = MESSAGE_MIGRATION,
                         .priority = INT32_MIN,
                         .collection = chare.collection.id,
                         .index = chare.index,
                         .number = step,
                         .args_size = sizeof *move,
                         .data_size = packed_size};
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

void migration_publish_map(Worker *worker, WhimCollection array, const int *hosts)
{
    Envelope envelope = {.kind = MESSAGE_MIGRATION,
                         .priority = INT32_MIN,
                         .collection = array.id,
                         .index = array.size,
                         .number = STEP_MAP,
                         .data_size = (size_t)array.size * sizeof *hosts};
    broadcast_start(worker, message_create(&worker->pool, &envelope, NULL, hosts));
}

/* Keeping the message lets a process's workers share one copy of a large map. */
static void handle_map(Worker *worker, Shard *shard, Message *message)
{
    if (shard->map)
        message_free(&worker->pool, shard->map);
    shard->map = message;
}

Place migration_best_guess(const Worker *worker, WhimChare chare, Place home)
{
    const Shard *shard = shard_find(worker, chare.collection.id);
    if (!shard)
        return home;
    if (resident_find(shard, chare.index))
        return worker_place(worker);
    return shard->map ? place_numbered(((const int *)message_data(shard->map))[chare.index]) : home;
}

void migration_deliver(Worker *worker, Shard *shard, Message *message)
{
    int64_t index = message->envelope.index;
    Resident *resident = resident_find(shard, index);
    /* One that is about to leave takes only forwarded messages, or its own sends could starve those. */
    if (resident && !resident->leave) {
        resident_invoke(worker, shard, resident, message);
        message_free(&worker->pool, message);
    } else if (shard_is_home_of(shard, index)) {
        home_forward(worker, shard, message);
    } else {
        worker_send(worker, placement_find(whim_at(shard->collection, index)), message);
    }
}

void migration_handle_forwarded(Worker *worker, Message *message)
{
    resident_handle_forwarded(worker, shard_find(worker, message->envelope.collection), message);
}

void migration_handle_step(Worker *worker, Message *message)
{
    static void (*const handlers[])(Worker * worker, Shard * shard, Message * message) = {
        [STEP_REQUEST] = home_handle_request,
        [STEP_LEAVE] = resident_handle_leave,
        [STEP_ARRIVE] = resident_handle_arrive,
        [STEP_SETTLED] = home_handle_settled,
        [STEP_MAP] = handle_map,
    };
    Shard *shard = shard_or_hold(worker, message);
    if (shard)
        handlers[message->envelope.number](worker, shard, message);
}
