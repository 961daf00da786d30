#include "object/collection.h"

#include "collective/section.h"
#include "object/home.h"
#include "object/relay.h"
#include "object/sparse.h"
#include "spawn/spawned.h"

#include <stdlib.h>

enum { LONGEST_DESCRIPTION = 256 };

void collection_handle_invoke(Worker *worker, Message *message)
{
    Shard *shard = shard_or_hold(worker, message);
    if (!shard)
        return;
    if (!shard->members) {
        migration_deliver(worker, shard, message);
        return;
    }
    shard_invoke(worker, shard, shard_member(shard, message->envelope.index), message);
    message_free(&worker->pool, message);
}

static int64_t index_at(const Shard *shard, const int64_t *indices, int64_t i)
{
    return indices ? indices[i] : shard->roster ? shard->roster[i]->index : shard->range.first + i;
}

static Route *route_at(Shard *shard, const int64_t *indices, int64_t i)
{
    return indices ? home_route_for(shard, indices[i]) : route_of_member(shard, i);
}

/* Those that are away are served first, so that their workers need not wait for this one's methods. */
static void call_routed(Worker *worker, Shard *shard, Message *message, const int64_t *indices, int64_t count)
{
    bool has_forwarded = false;
    Relay relay;
    relay_begin(&relay, worker, shard, message);
    for (int64_t i = 0; i < count; i++) {
        Route *route = route_at(shard, indices, i);
        if (!route->resident) {
            relay_add(&relay, route);
            has_forwarded = true;
        }
    }
    relay_end(&relay);
    if (has_forwarded)
        worker_flush(worker);
    for (int64_t i = 0; i < count; i++) {
        Resident *resident = route_at(shard, indices, i)->resident;
        if (resident)
            resident_invoke(worker, shard, resident, message);
    }
}

/* Then each member gets a message of its own, so that members also fall out of step. Some broadcasts to
 * elements that move stay whole, so that relays meet chaos too. */
static bool chaos_splits_broadcast(Worker *worker, const Shard *shard)
{
    return !placement_is_movable(shard->collection.id) || hash_mix(worker->chaos.stream++) % 4 != 0;
}

void collection_call_members(Worker *worker, Shard *shard, Message *message, const int64_t *indices,
                             int64_t count)
{
    message->shared |= count > 1;
    if (worker->chaos.enabled && chaos_splits_broadcast(worker, shard)) {
        for (int64_t i = 0; i < count; i++)
            worker_send(worker, worker_place(worker),
                        relay_copy_for(worker, shard, message, index_at(shard, indices, i)));
    } else if (shard->members) {
        for (int64_t i = 0; i < count; i++)
            shard_invoke(worker, shard, shard_member(shard, index_at(shard, indices, i)), message);
    } else {
        call_routed(worker, shard, message, indices, count);
    }
}

void collection_handle_broadcast(Worker *worker, Message *message)
{
    Shard *shard = shard_or_hold(worker, message);
    if (!shard)
        return;
    if (shard->section) {
        section_handle_broadcast(worker, shard, message);
        return;
    }
    collection_call_members(worker, shard, message, NULL, shard->range.count);
    message_free(&worker->pool, message);
}

void *whim_local(WhimChare chare)
{
    Worker *worker = worker_sending("whim_local");
    if (spawned_is(chare.collection.id))
        return spawned_find(worker, chare);
    Place home = placement_find(chare);
    const Shard *shard = shard_find(worker, chare.collection.id);
    if (!shard || !shard->is_ready)
        return NULL;
    if (shard->members)
        return place_is_here(worker, home) ? shard_member(shard, chare.index) : NULL;
    Resident *resident = resident_find(shard, chare.index);
    return resident ? resident_self(resident) : NULL;
}

static bool describe_undelivered(const Shard *shard, char *text, size_t size)
{
    if (shard->is_ready)
        return sparse_describe_undelivered(shard, text, size);
    if (placement_is_section(shard->collection.id))
        snprintf(text, size,
                 "a section was used after it was freed, or got a contribution from a non-member");
    else
        snprintf(text, size, "a message was sent to a collection that this job never created");
    return true;
}

bool collection_describe_wait(const Shard *shard, char *text, size_t size)
{
    return describe_undelivered(shard, text, size) || sparse_describe_uncommitted(shard, text, size);
}

void collections_note_waits(const Worker *worker, StallNotes *notes)
{
    char text[LONGEST_DESCRIPTION];
    for (size_t slot = 0; slot < worker->shards.capacity; slot++) {
        const Shard *shard = shard_in_slot(worker, slot);
        if (!shard)
            continue;
        if (describe_undelivered(shard, text, sizeof text))
            stall_note(notes, "%s", text);
        if (sparse_describe_uncommitted(shard, text, sizeof text))
            stall_note(notes, "%s", text);
        home_note_moves(shard, notes);
    }
}

static void destroy_members(Shard *shard)
{
    char text[LONGEST_DESCRIPTION];
    if (describe_undelivered(shard, text, sizeof text))
        whim_abort("%s", text);
    for (int64_t i = 0; shard->members && i < shard->range.count; i++)
        member_destroy(shard->type, shard->members[i]);
    free(shard->members);
    home_close(shard);
    section_close(shard);
}

/* A .destroy function may still look at its own shard, so those go last. */
void collections_close(Worker *worker)
{
    for (size_t slot = 0; slot < worker->shards.capacity; slot++)
        if (shard_in_slot(worker, slot))
            destroy_members(shard_in_slot(worker, slot));
    table_clear(&worker->shards, free);
    worker->last_shard = NULL;
}
