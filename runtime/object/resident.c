#include "object/resident.h"

#include "core/hooks.h"
#include "object/member.h"

#include <stdlib.h>

static void admit(Worker *worker, Shard *shard, Resident *resident)
{
    Member *member = member_of(resident->self);
    member->worker = worker;
    member->away = !shard_is_home_of(shard, member->chare.index);
    resident->forwarded = 0;
    resident->leave = NULL;
    table_insert(&shard->residents, (TableKey){.minor = (uint64_t)member->chare.index}, resident);
}

Resident *resident_create(Worker *worker, Shard *shard, int64_t index)
{
    Resident *resident = memory_zeroed(1, sizeof *resident);
    resident->self = member_create(shard->type, whim_at(shard->collection, index), worker);
    admit(worker, shard, resident);
    return resident;
}

static void destroy(void *value)
{
    Resident *resident = value;
    member_destroy(shard_of(member_of(resident->self))->type, resident->self);
    free(resident);
}

void residents_close(Shard *shard)
{
    table_clear(&shard->residents, destroy);
}

/* Such as a balancing's survey, which must not leave an idle element with a load. */
static bool is_runtimes_own(const Message *message)
{
    const WhimMethod *method = registry_find(WHIM_TABLE_METHODS, message->envelope.number);
    return method->type == &whim_type_WhimAnyChare;
}

void resident_invoke(Worker *worker, const Shard *shard, Resident *resident, Message *message)
{
    bool timed = !shard->type->declares_load && !is_runtimes_own(message);
    Nanoseconds start = timed ? clock_now() : 0;
    worker->running_element = resident->self;
    shard_invoke(worker, shard, resident->self, message);
    worker->running_element = NULL;
    if (timed)
        resident->load += (double)(clock_now() - start) / SECOND;
    Place to;
    if (chaos_wants_move(&worker->chaos, &to))
        migration_request(worker, whim_self(resident->self), &(Move){.to = to, .cause = MOVE_BY_CHAOS});
}

static void leave_if_due(Worker *worker, Shard *shard, Resident *resident)
{
    if (!resident->leave)
        return;
    Move move = *(const Move *)message_args(resident->leave);
    if (resident->forwarded < move.forwarded)
        return;
    message_free(&worker->pool, resident->leave);
    if (move.to.rank != layout.rank)
        idle_hooks_drain(worker, resident->self);
    WhimChare chare = whim_self(resident->self);
    table_remove(&shard->residents, (TableKey){.minor = (uint64_t)chare.index});
    void *packed = NULL;
    size_t size = 0;
    if (move.to.rank == layout.rank) {
        resident->hooks = idle_hooks_take(worker, resident->self);
        move.resident = resident;
    } else {
        packed = whim_pack_to_buffer(shard->type->pack, resident->self, &size);
        move.contributions = member_of(resident->self)->contributions;
        move.load = resident->load;
        destroy(resident);
    }
    migration_send_step(worker, move.to, STEP_ARRIVE, chare, &move, packed, size);
}

void resident_handle_forwarded(Worker *worker, Shard *shard, Message *message)
{
    Resident *resident = resident_find(shard, message->envelope.index);
    resident_invoke(worker, shard, resident, message);
    message_free(&worker->pool, message);
    resident->forwarded++;
    leave_if_due(worker, shard, resident);
}

void resident_handle_leave(Worker *worker, Shard *shard, Message *message)
{
    Resident *resident = resident_find(shard, message->envelope.index);
    resident->leave = message;
    leave_if_due(worker, shard, resident);
}

void resident_handle_arrive(Worker *worker, Shard *shard, Message *message)
{
    const Move *move = message_args(message);
    WhimChare chare = whim_at(shard->collection, message->envelope.index);
    if (move->resident) {
        Resident *resident = move->resident;
        admit(worker, shard, resident);
        idle_hooks_give(worker, resident->hooks);
    } else {
        Resident *resident = resident_create(worker, shard, chare.index);
        member_of(resident->self)->contributions = move->contributions;
        resident->load = move->load;
        whim_unpack(shard->type->pack, resident->self, message_data(message), message->envelope.data_size);
    }
    migration_send_step(worker, placement_find(chare), STEP_SETTLED, chare, move, NULL, 0);
    message_free(&worker->pool, message);
}
