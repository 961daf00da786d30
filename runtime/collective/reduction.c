/* A worker collects its own members' values. Worker 0 also collects those of its process and of the ranks
 * below it in the tree. Each knows from the placement how many to expect, so nobody waits for an empty one.
 * An element that has moved sends its values to its home, so moves change none of those numbers. */
#include "collective/reduction.h"

#include "collective/partial.h"
#include "collective/tree.h"
#include "core/registry.h"
#include "object/callback.h"
#include "object/collection.h"
#include "object/member.h"
#include "object/placement.h"

#include <stdlib.h>

enum { LARGEST_SPARE = 64 << 10 };

/* The arguments of a part. */
typedef struct {
    uint64_t serial;
    WhimCallback done;
} RoundName;

typedef struct Round {
    WhimCollection collection;
    RoundName name;
    const WhimReducer *reducer;
    int64_t expected;
    Partial collected, folded;
} Round;

static TableKey key_of(WhimCollection collection, const RoundName *name)
{
    return (TableKey){collection.id, name->serial};
}

static int64_t members_expected(const Worker *worker, WhimCollection collection)
{
    if (worker->index > 0)
        return placement_on_worker(collection, worker_place(worker)).count;
    return placement_count_on_ranks(collection, layout.rank, tree_end(layout.rank, layout.rank_count));
}

static Round *open_round(Worker *worker, WhimCollection collection, const RoundName *name,
                         const WhimReducer *reducer)
{
    Round *round = worker->spare_round ? worker->spare_round : memory_zeroed(1, sizeof *round);
    worker->spare_round = NULL;
    round->collection = collection;
    round->name = *name;
    round->reducer = reducer;
    round->expected = members_expected(worker, collection);
    partial_reset(&round->collected);
    table_insert(&worker->rounds, key_of(collection, name), round);
    return round;
}

static Round *join_round(Worker *worker, WhimCollection collection, const RoundName *name,
                         const WhimReducer *reducer)
{
    Round *round = table_find(&worker->rounds, key_of(collection, name));
    if (!round)
        return open_round(worker, collection, name, reducer);
    if (round->reducer != reducer)
        whim_abort("members used %s and %s in one round of a reduction", round->reducer->entry.name,
                   reducer->entry.name);
    if (!callbacks_equal(&round->name.done, &name->done))
        whim_abort("members gave different callbacks to one round of %s", reducer->entry.name);
    return round;
}

static void free_round(void *value)
{
    Round *round = value;
    partial_close(&round->collected);
    partial_close(&round->folded);
    free(round);
}

static void close_round(Worker *worker, Round *round)
{
    table_remove(&worker->rounds, key_of(round->collection, &round->name));
    if (worker->spare_round || round->collected.capacity > LARGEST_SPARE)
        free_round(round);
    else
        worker->spare_round = round;
}

static void send_part(Worker *worker, Place to, WhimCollection collection, const RoundName *name,
                      const WhimReducer *reducer, const Partial *part)
{
    Envelope envelope = {.kind = MESSAGE_REDUCE,
                         .collection = collection.id,
                         .index = collection.size,
                         .number = reducer->entry.number,
                         .args_size = sizeof *name,
                         .data_size = part->size};
    worker_send(worker, to, message_create(&worker->pool, &envelope, name, part->bytes));
}

static void advance(Worker *worker, Round *round)
{
    if (round->collected.members < round->expected)
        return;
    partial_fold(&round->collected, &round->folded, round->reducer, round->collection.size);
    if (round->expected == round->collection.size) {
        const Run *result = (const Run *)round->folded.bytes;
        whim_reply(round->name.done, run_values(result), result->size);
    } else {
        Place parent = {worker->index > 0 ? layout.rank : tree_parent(layout.rank), 0};
        send_part(worker, parent, round->collection, &round->name, round->reducer, &round->folded);
    }
    close_round(worker, round);
}

void whim_contribute(const void *self, const WhimReducer *reducer, const void *values, size_t count,
                     WhimCallback done)
{
    Worker *worker = worker_sending("whim_contribute");
    Member *member = member_of(self);
    if (member->worker != worker)
        whim_abort("whim_contribute needs the `self` pointer of the running method");
    size_t size = checked_product(count, reducer->entry.size);
    if (size && !values)
        whim_abort("a contribution to %s has a count of %zu but no values", reducer->entry.name, count);
    RoundName name = {member->contributions++, done};
    if (member->away) {
        Partial part = {0};
        partial_add(&part, member->chare.index, values, size);
        send_part(worker, placement_find(member->chare), member->chare.collection, &name, reducer, &part);
        partial_close(&part);
        return;
    }
    Round *round = join_round(worker, member->chare.collection, &name, reducer);
    partial_add(&round->collected, member->chare.index, values, size);
    advance(worker, round);
}

void reduction_handle_part(Worker *worker, Message *message)
{
    const WhimReducer *reducer = registry_find(WHIM_TABLE_REDUCERS, message->envelope.number);
    Round *round = join_round(worker, collection_of(&message->envelope), message_args(message), reducer);
    partial_merge(&round->collected, message_data(message), message->envelope.data_size);
    message_free(&worker->pool, message);
    advance(worker, round);
}

void reductions_note_waits(const Worker *worker, StallNotes *notes)
{
    for (size_t slot = 0; slot < worker->rounds.capacity; slot++) {
        const Round *round = worker->rounds.slots[slot].value;
        if (round)
            stall_note_round(notes, round->reducer->entry.name, round->name.serial, round->name.done,
                             round->collection.size, round->collected.members, round->expected);
    }
}

void reductions_close(Worker *worker)
{
    table_clear(&worker->rounds, free_round);
    if (worker->spare_round)
        free_round(worker->spare_round);
}
