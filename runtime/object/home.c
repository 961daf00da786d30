#include "object/home.h"

#include "object/resident.h"

typedef struct Route {
    Place host;
    uint64_t forwarded; /* since the element came to this host */
    bool moving;
    Fifo held; /* calls and requests to move; empty unless it is moving */
} Route;

static Route *route_of(const Shard *shard, const Message *message)
{
    return &shard->routes[message->envelope.index - shard->range.first];
}

void home_open(Worker *worker, Shard *shard)
{
    shard->routes = memory_zeroed((size_t)shard->range.count, sizeof *shard->routes);
    for (int64_t i = 0; i < shard->range.count; i++) {
        shard->routes[i].host = worker_place(worker);
        resident_create(worker, shard, shard->range.first + i);
    }
}

void home_forward(Worker *worker, Shard *shard, Message *message)
{
    Route *route = route_of(shard, message);
    if (route->moving) {
        fifo_push(&route->held, message);
        return;
    }
    route->forwarded++;
    message->envelope.kind = MESSAGE_FORWARDED;
    worker_send(worker, route->host, message);
}

static void begin_move(Worker *worker, const Shard *shard, Route *route, int64_t index, Move move)
{
    if (shard->type->changes_process_only_at_sync && move.to.rank != route->host.rank) {
        if (move.cause == MOVE_ASKED)
            whim_abort("cannot migrate a %s from rank %d to %d: it changes process only at sync points",
                       shard->type->entry.name, route->host.rank, move.to.rank);
        if (move.cause != MOVE_AT_SYNC)
            move.to.rank = route->host.rank;
    }
    if (place_number(move.to) == place_number(route->host)) {
        whim_reply(move.done, NULL, 0);
        return;
    }
    route->moving = true;
    move.forwarded = route->forwarded;
    migration_send_step(worker, route->host, STEP_LEAVE, whim_at(shard->collection, index), &move, NULL, 0);
}

void home_handle_request(Worker *worker, Shard *shard, Message *message)
{
    Route *route = route_of(shard, message);
    const Move *move = message_args(message);
    /* Chaos can ask faster than an element can move, so its requests do not queue. */
    if (route->moving && move->cause != MOVE_BY_CHAOS) {
        fifo_push(&route->held, message);
        return;
    }
    if (!route->moving)
        begin_move(worker, shard, route, message->envelope.index, *move);
    message_free(&worker->pool, message);
}

void home_handle_settled(Worker *worker, Shard *shard, Message *message)
{
    Route *route = route_of(shard, message);
    const Move *move = message_args(message);
    *route = (Route){.host = move->to, .held = route->held};
    whim_reply(move->done, NULL, 0);
    message_free(&worker->pool, message);
    /* In order of arrival, so that a stream of moves cannot starve a call. */
    for (Message *held; !route->moving && (held = fifo_pop(&route->held));) {
        if (held->envelope.kind == MESSAGE_MIGRATION)
            home_handle_request(worker, shard, held);
        else
            home_forward(worker, shard, held);
    }
}
