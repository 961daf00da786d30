#include "object/resident.h"

#include "core/hooks.h"

static thread_local const WhimType *retiring;

static void admit(Worker *worker, Shard *shard, Resident *resident)
{
    Route *route = route_find(shard, resident->member.chare.index);
    resident->member.worker = worker;
    resident->is_away = !route;
    resident->forwarded = 0;
    resident->leave = NULL;
    if (route)
        route->resident = resident;
    else
        table_insert(&shard->visitors, index_key(resident->member.chare.index), resident);
}

static void dismiss(Shard *shard, const Resident *resident)
{
    if (resident->is_away)
        table_remove(&shard->visitors, index_key(resident->member.chare.index));
    else
        route_find(shard, resident->member.chare.index)->resident = NULL;
}

Resident *resident_create(Worker *worker, Shard *shard, int64_t index)
{
    void *self = member_allocate(shard->type, sizeof(Resident));
    *resident_of(self) = (Resident){};
    member_begin(shard->type, self, whim_at(shard->collection, index), worker);
    admit(worker, shard, resident_of(self));
    return resident_of(self);
}

void resident_destroy(Resident *resident)
{
    const WhimType *type = shard_of(&resident->member)->type;
    member_end(type, resident_self(resident));
    member_release(type, resident_self(resident), sizeof *resident);
}

void resident_retire(Shard *shard, Resident *resident)
{
    dismiss(shard, resident);
    retiring = shard->type;
    resident_destroy(resident);
    retiring = NULL;
}

const WhimType *resident_retiring(void)
{
    return retiring;
}

/* The runtime's own, such as a balancing's survey, must not leave an idle element with a load. */
static bool is_due_for_timing(Shard *shard, const Message *message)
{
    return !meter_skips(&shard->meter, message->envelope.number) && shard->type->pack &&
           !shard->type->declares_load && method_of(message)->type == shard->type;
}

void resident_invoke(Worker *worker, Shard *shard, Resident *resident, Message *message)
{
    uint32_t method = message->envelope.number;
    bool timed = is_due_for_timing(shard, message);
    Nanoseconds start = timed ? clock_now() : 0;
    worker->running_element = resident_self(resident);
    shard_invoke(worker, shard, resident_self(resident), message);
    worker->running_element = NULL;
    if (timed)
        resident->load += (double)meter_charge(&shard->meter, method, start, clock_now()) / SECOND;
    Place to;
    if (worker->chaos.enabled && placement_is_movable(shard->collection.id) &&
        chaos_wants_move(&worker->chaos, &to))
        migration_request(worker, resident->member.chare, &(Move){.to = to, .cause = MOVE_BY_CHAOS});
}

static void leave_if_due(Worker *worker, Shard *shard, Resident *resident)
{
    if (!resident->leave)
        return;
    Move move = *(const Move *)message_args(resident->leave);
    if (resident->forwarded < move.forwarded)
        return;
    message_free(&worker->pool, resident->leave);
    WhimChare chare = resident->member.chare;
    void *self = resident_self(resident), *packed = NULL;
    size_t size = 0;
    if (move.to.rank == layout.rank) {
        dismiss(shard, resident);
        resident->hooks = idle_hooks_take(worker, self);
        move.resident = resident;
    } else {
        idle_hooks_drain(worker, self);
        packed = whim_pack_to_buffer(member_pack, self, &size);
        move.contributions = resident->member.contributions;
        move.sequence = resident->sequence;
        move.load = resident->load;
        resident_retire(shard, resident);
    }
    migration_send_step(worker, move.to, STEP_ARRIVE, chare, &move, packed, size);
}

void resident_handle_forwarded(Worker *worker, Shard *shard, Message *message)
{
    Resident *resident = resident_find(shard, message->envelope.index);
    if (!resident) {
        migration_send_back(worker, shard, message);
        return;
    }
    resident->forwarded += message->envelope.priority == MOST_URGENT;
    resident_invoke(worker, shard, resident, message);
    message_free(&worker->pool, message);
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
        resident->member.contributions = move->contributions;
        resident->sequence = move->sequence;
        resident->load = move->load;
        worker->running_element = resident_self(resident);
        whim_unpack(member_pack, resident_self(resident), message_data(message), message->envelope.data_size);
        worker->running_element = NULL;
    }
    migration_send_step(worker, placement_find(chare), STEP_SETTLED, chare, move, NULL, 0);
    message_free(&worker->pool, message);
}
