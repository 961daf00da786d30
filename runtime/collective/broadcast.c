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

/* The collection whose workers the message must reach. Any worker may come to hold a movable element, so
 * the runtime's own news about such an array goes where a group's would. */
static WhimCollection audience_of(const Envelope *envelope)
{
    if (envelope->kind == MESSAGE_BROADCAST || !placement_is_movable(envelope->collection))
        return collection_of(envelope);
    return (WhimCollection){placement_id(COLLECTION_GROUP, 0, (Place){0, 0}, 0), job_worker_count()};
}

/* The last worker gets the original, so a lone receiver can take its data without a copy. */
static void pass_to_workers(Worker *worker, Message *message)
{
    WhimCollection collection = audience_of(&message->envelope);
    int64_t unreached = whim_local_count(collection);
    if (unreached == 0)
        message_free(&worker->pool, message);
    for (Place place = {layout.rank, 0}; unreached > 0; place.worker++) {
        int64_t count = placement_on_worker(collection, place).count;
        unreached -= count;
        if (count > 0)
            worker_send(worker, place, unreached > 0 ? message_clone(&worker->pool, message) : message);
    }
}

void broadcast_pass_on(Worker *worker, Message *message)
{
    pass_to_ranks(worker, message);
    message->envelope.spread_from = 0;
    pass_to_workers(worker, message);
}

void broadcast_start(Worker *worker, Message *message)
{
    WhimCollection collection = audience_of(&message->envelope);
    if (collection.size == 1) {
        worker_send(worker, placement_find(whim_at(collection, 0)), message);
        return;
    }
    message->envelope.spread_from = (uint16_t)(layout.rank + 1);
    broadcast_pass_on(worker, message);
}
