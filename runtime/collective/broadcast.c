#include "collective/broadcast.h"

#include "collective/tree.h"
#include "object/collection.h"
#include "object/placement.h"

/* The tree is rotated so that its root is the rank where the broadcast began. */
static void pass_to_ranks(Worker *worker, Message *message)
{
    int count = layout.rank_count, root = message->envelope.spread_from - 1;
    int node = (layout.rank - root + count) % count;
    for (int child = node + 1; child < tree_end(node, count); child = tree_end(child, count))
        worker_send(worker, (Place){(child + root) % count, 0}, message_clone(&worker->pool, message));
}

/* Any worker may be home to an element that a map places, and may come to hold one that can move. The latter
 * concerns only the runtime's own news about an array. */
static bool concerns_every_worker(const Envelope *envelope)
{
    return envelope->kind == MESSAGE_BROADCAST ? placement_has_map(envelope->collection)
                                               : placement_is_routed(envelope->collection);
}

/* The last receiver gets the original, so a lone one can take its data without a copy. The caller comes last,
 * because the others should not wait for it. */
static void pass_to_workers(Worker *worker, Message *message)
{
    WhimCollection collection = collection_of(&message->envelope);
    bool to_all = concerns_every_worker(&message->envelope) || collection.size >= job_worker_count();
    int receiver = -1;
    for (int turn = 1; turn <= layout.worker_count; turn++) {
        int index =
            worker->index + turn - (worker->index + turn < layout.worker_count ? 0 : layout.worker_count);
        if (!to_all && placement_on_worker(collection, (Place){layout.rank, index}).count == 0)
            continue;
        if (receiver >= 0)
            worker_send(worker, (Place){layout.rank, receiver}, message_clone(&worker->pool, message));
        receiver = index;
    }
    if (receiver >= 0)
        worker_send(worker, (Place){layout.rank, receiver}, message);
    else
        message_free(&worker->pool, message);
}

void broadcast_pass_on(Worker *worker, Message *message)
{
    pass_to_ranks(worker, message);
    message->envelope.spread_from = 0;
    pass_to_workers(worker, message);
}

void broadcast_start(Worker *worker, Message *message)
{
    WhimCollection collection = placement_refresh(collection_of(&message->envelope));
    message->envelope.index = collection.size;
    if (placement_is_section(collection.id)) {
        worker_send(worker, placement_creator(collection.id), message);
        return;
    }
    if (collection.size == 1 && !concerns_every_worker(&message->envelope)) {
        worker_send(worker, placement_find(whim_at(collection, 0)), message);
        return;
    }
    message->envelope.spread_from = (uint16_t)(layout.rank + 1);
    broadcast_pass_on(worker, message);
}
