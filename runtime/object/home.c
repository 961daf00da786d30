#include "object/home.h"

#include <inttypes.h>
#include <stdlib.h>

/* In order of arrival, so that a stream of moves cannot starve a call. */
static void release_held(Worker *worker, Shard *shard, Route *route)
{
    for (Message *held; route_is_open(route) && (held = fifo_pop(&route->held));) {
        if (held->envelope.kind == MESSAGE_MIGRATION)
            home_handle_request(worker, shard, held);
        else
            home_forward(worker, route, held);
    }
}

void home_create_element(Worker *worker, Shard *shard, Route *route)
{
    route->exists = true;
    route->host = place_number(worker_place(worker));
    resident_create(worker, shard, route->index);
    release_held(worker, shard, route);
}

static Route *add_route(Shard *shard, int64_t index)
{
    Route *route = memory_alloc(sizeof *route);
    *route = (Route){.index = index};
    table_insert(&shard->directory, index_key(index), route);
    return route;
}

Route *home_route_for(Shard *shard, int64_t index)
{
    Route *route = route_find(shard, index);
    if (route)
        return route;
    if (!placement_is_sparse(shard->collection.id))
        whim_abort("the map of an array of %s has given two answers for element %" PRId64,
                   shard->type->entry.name, index);
    return add_route(shard, index);
}

static void find_members_by_map(Worker *worker, Shard *shard)
{
    int64_t *counts = memory_zeroed((size_t)job_worker_count(), sizeof *counts);
    int64_t size = placement_is_sparse(shard->collection.id) ? 0 : shard->collection.size;
    int here = place_number(worker_place(worker));
    size_t room = 0;
    for (int64_t index = 0; index < size; index++) {
        int home = placement_by_map(shard->collection, shard->shape, index);
        counts[home]++;
        if (home != here)
            continue;
        shard->roster = memory_reserve(shard->roster, &room, (size_t)counts[here], sizeof(Route *));
        shard->roster[shard->range.count++] = add_route(shard, index);
    }
    shard_take_census(worker, shard, counts);
    free(counts);
}

void home_open(Worker *worker, Shard *shard)
{
    if (placement_has_map(shard->collection.id)) {
        find_members_by_map(worker, shard);
    } else {
        shard->range = placement_on_worker(shard->collection, worker_place(worker));
        shard->routes = memory_zeroed((size_t)shard->range.count, sizeof *shard->routes);
        for (int64_t i = 0; i < shard->range.count; i++)
            shard->routes[i].index = shard->range.first + i;
    }
    for (int64_t i = 0; i < shard->range.count; i++)
        home_create_element(worker, shard, route_of_member(shard, i));
}

static void close_route(void *value)
{
    const Route *route = value;
    if (route->resident)
        resident_destroy(route->resident);
}

static void close_and_free_route(void *route)
{
    close_route(route);
    free(route);
}

static void close_visitor(void *resident)
{
    resident_destroy(resident);
}

static void free_message(void *message)
{
    message_free(NULL, message);
}

void home_close(Shard *shard)
{
    for (int64_t i = 0; shard->routes && i < shard->range.count; i++)
        close_route(&shard->routes[i]);
    table_clear(&shard->directory, close_and_free_route);
    table_clear(&shard->visitors, close_visitor);
    table_clear(&shard->overtakers, free_message);
    for (Message *part; (part = fifo_pop(&shard->uncommitted));)
        message_free(NULL, part);
    if (shard->plan)
        message_free(NULL, shard->plan);
    free(shard->routes);
    free(shard->roster);
    free(shard->changes.items);
}

static void note_move(const Shard *shard, const Route *route, StallNotes *notes)
{
    if (!route || !route->is_moving)
        return;
    Place host = place_numbered(route->host);
    stall_note(notes,
               "element %" PRId64
               " of an array of %s was told to leave rank %d worker %d, and has not arrived",
               route->index, shard->type->entry.name, host.rank, host.worker);
}

void home_note_moves(const Shard *shard, StallNotes *notes)
{
    for (int64_t i = 0; shard->routes && i < shard->range.count; i++)
        note_move(shard, &shard->routes[i], notes);
    for (size_t slot = 0; slot < shard->directory.capacity; slot++)
        note_move(shard, route_in_slot(shard, slot), notes);
}

void home_forward(Worker *worker, Route *route, Message *message)
{
    if (!route_is_open(route)) {
        fifo_push(&route->held, message);
        return;
    }
    route->forwarded += message->envelope.priority == MOST_URGENT;
    message->envelope.kind = MESSAGE_FORWARDED;
    worker_send(worker, place_numbered(route->host), message);
}

static void begin_move(Worker *worker, const Shard *shard, Route *route, Move move)
{
    Place host = place_numbered(route->host);
    if (shard->type->changes_process_only_at_sync && move.to.rank != host.rank) {
        if (move.cause == MOVE_ASKED)
            whim_abort("cannot migrate a %s from rank %d to %d: it changes process only at sync points",
                       shard->type->entry.name, host.rank, move.to.rank);
        if (move.cause != MOVE_AT_SYNC)
            move.to.rank = host.rank;
    }
    if (place_number(move.to) == route->host) {
        whim_reply(move.done, NULL, 0);
        return;
    }
    route->is_moving = true;
    move.forwarded = route->forwarded;
    migration_send_step(worker, host, STEP_LEAVE, whim_at(shard->collection, route->index), &move, NULL, 0);
}

void home_handle_request(Worker *worker, Shard *shard, Message *message)
{
    Route *route = home_route_for(shard, message->envelope.index);
    const Move *move = message_args(message);
    /* Chaos can ask faster than an element can move, so its requests do not queue. */
    if (!route_is_open(route) && move->cause != MOVE_BY_CHAOS) {
        fifo_push(&route->held, message);
        return;
    }
    if (route_is_open(route))
        begin_move(worker, shard, route, *move);
    message_free(&worker->pool, message);
}

void home_handle_settled(Worker *worker, Shard *shard, Message *message)
{
    Route *route = route_find(shard, message->envelope.index);
    const Move *move = message_args(message);
    route->host = place_number(move->to);
    route->forwarded = 0;
    route->is_moving = false;
    whim_reply(move->done, NULL, 0);
    message_free(&worker->pool, message);
    release_held(worker, shard, route);
}
