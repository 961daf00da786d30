/* A worker collects its own members' values. Worker 0 also collects those of its process and of the ranks
 * below it in the tree, except that a section's all go straight to its root. Each knows how many to expect,
 * so nobody waits for an empty one. An element that has moved sends its values to its home, so moves change
 * none of those numbers. */
#include "collective/reduction.h"

#include "collective/partial.h"
#include "collective/tree.h"
#include "object/callback.h"
#include "object/collection.h"
#include "object/resident.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LARGEST_SPARE = 64 << 10 };

typedef struct Round {
    WhimCollection collection;
    RoundName name;
    const WhimReducer *reducer;
    int64_t expected, total; /* members: those collected here, and all */
    Partial collected, folded;
} Round;

/* Contributions to one round that have yet to leave for their members' home. */
static thread_local struct {
    bool is_kept;     /* after a contribution, in the hope of more */
    WhimChare member; /* any one of them */
    RoundName name;
    const WhimReducer *reducer;
    Partial values;
} bundle;

static TableKey key_of(WhimCollection collection, const RoundName *name)
{
    return (TableKey){collection.id, name->serial};
}

static bool needs_census(WhimCollection collection)
{
    return placement_has_map(collection.id) || placement_is_section(collection.id);
}

static void count_members(const Worker *worker, Round *round)
{
    WhimCollection collection = round->collection;
    if (needs_census(collection)) {
        const Census *census = &shard_find(worker, collection.id)->census;
        round->total = census->total;
        round->expected = census->collected_here;
        return;
    }
    round->total = collection.size;
    round->expected = worker->index > 0 ? placement_on_worker(collection, worker_place(worker)).count
                                        : placement_count_on_ranks(collection, layout.rank,
                                                                   tree_end(layout.rank, layout.rank_count));
}

static Place parent_of(const Worker *worker, WhimCollection collection)
{
    if (placement_is_section(collection.id))
        return placement_creator(collection.id);
    return (Place){worker->index > 0 ? layout.rank : tree_parent(layout.rank), 0};
}

static Round *open_round(Worker *worker, WhimCollection collection, const RoundName *name,
                         const WhimReducer *reducer)
{
    Round *round = worker->spare_round ? worker->spare_round : memory_zeroed(1, sizeof *round);
    worker->spare_round = NULL;
    round->collection = collection;
    round->name = *name;
    round->reducer = reducer;
    count_members(worker, round);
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

static Message *part_message(Worker *worker, WhimCollection collection, const RoundName *name,
                             const WhimReducer *reducer, const Partial *part)
{
    Envelope envelope = {.kind = MESSAGE_REDUCE,
                         .collection = collection.id,
                         .index = collection.size,
                         .number = reducer->entry.number,
                         .args_size = sizeof *name,
                         .data_size = part->size};
    return message_create(&worker->pool, &envelope, name, part->bytes);
}

/* A section's runs go by the indices of its array, whose size its handle does not give. */
static Coverage coverage_of(const Round *round)
{
    return (Coverage){.index_limit =
                          placement_is_section(round->collection.id) ? INT64_MAX : round->collection.size,
                      .is_whole = round->expected == round->total};
}

static void advance(Worker *worker, Round *round)
{
    if (round->collected.members < round->expected)
        return;
    const Partial *part = partial_fold(&round->collected, &round->folded, round->reducer, coverage_of(round));
    if (round->expected == round->total) {
        const Run *result = (const Run *)part->bytes;
        whim_reply(round->name.done, run_values(result), result->size);
    } else {
        worker_send(worker, parent_of(worker, round->collection),
                    part_message(worker, round->collection, &round->name, round->reducer, part));
    }
    close_round(worker, round);
}

void reduction_add(Worker *worker, WhimChare member, const RoundName *name, const WhimReducer *reducer,
                   const void *values, size_t size)
{
    Round *round = join_round(worker, member.collection, name, reducer);
    partial_add(&round->collected, reducer, member.index, values, size);
    advance(worker, round);
}

Message *reduction_part(Worker *worker, WhimChare member, const RoundName *name, const WhimReducer *reducer,
                        const void *values, size_t size)
{
    Partial part = {};
    partial_add(&part, reducer, member.index, values, size);
    Message *message = part_message(worker, member.collection, name, reducer, &part);
    partial_close(&part);
    return message;
}

static void send_bundle(Worker *worker)
{
    if (bundle.values.members > 0)
        worker_send(
            worker, placement_find(bundle.member),
            part_message(worker, bundle.member.collection, &bundle.name, bundle.reducer, &bundle.values));
    if (bundle.values.capacity > LARGEST_SPARE)
        partial_close(&bundle.values);
    partial_reset(&bundle.values);
}

void reductions_begin_bundle(void)
{
    bundle.is_kept = true;
}

void reductions_end_bundle(Worker *worker)
{
    bundle.is_kept = false;
    send_bundle(worker);
}

static bool fits_bundle(const Worker *worker, const void *self, const RoundName *name,
                        const WhimReducer *reducer)
{
    return self == worker->running_element && bundle.name.serial == name->serial &&
           bundle.reducer == reducer && callbacks_equal(&bundle.name.done, &name->done);
}

void reduction_join(Worker *worker, const void *self, const RoundName *name, const WhimReducer *reducer,
                    const void *values, size_t size)
{
    WhimChare member = member_of(self)->chare;
    if (!placement_is_movable(member.collection.id) || !resident_of(self)->is_away) {
        reduction_add(worker, member, name, reducer, values, size);
        return;
    }
    if (!fits_bundle(worker, self, name, reducer))
        send_bundle(worker);
    bundle.member = member;
    bundle.name = *name;
    bundle.reducer = reducer;
    partial_add(&bundle.values, reducer, member.index, values, size);
    /* A method may also contribute for a neighbour from whim_local, whose home is another. */
    if (!bundle.is_kept || self != worker->running_element)
        send_bundle(worker);
}

void reduction_handle_part(Worker *worker, Message *message)
{
    WhimCollection collection = collection_of(&message->envelope);
    if (needs_census(collection) && !shard_or_hold(worker, message))
        return;
    const WhimReducer *reducer = registry_find(WHIM_TABLE_REDUCERS, message->envelope.number);
    Round *round = join_round(worker, collection, message_args(message), reducer);
    partial_merge(&round->collected, reducer, message_data(message), message->envelope.data_size);
    message_free(&worker->pool, message);
    advance(worker, round);
}

static size_t count_open_rounds(const Worker *worker, uint64_t collection_id)
{
    size_t count = 0;
    for (size_t slot = 0; slot < worker->rounds.capacity; slot++) {
        const Round *round = worker->rounds.slots[slot].value;
        count += round && round->collection.id == collection_id;
    }
    return count;
}

bool reductions_are_open(const Worker *worker, uint64_t collection_id)
{
    return count_open_rounds(worker, collection_id) > 0;
}

bool reductions_are_open_except(const Worker *worker, uint64_t collection_id)
{
    return count_open_rounds(worker, collection_id) < worker->rounds.count;
}

static void note_round(const Round *round, StallNotes *notes)
{
    char receiver[256];
    callback_describe(receiver, sizeof receiver, round->name.done);
    stall_note(notes,
               "reduction %" PRIu64 " of a collection of %" PRId64 " (%s, for %s) has %" PRId64
               " of the %" PRId64 " contributions due here",
               round->name.serial, round->total, round->reducer->entry.name, receiver,
               round->collected.members, round->expected);
}

void reductions_note_waits(const Worker *worker, StallNotes *notes)
{
    for (size_t slot = 0; slot < worker->rounds.capacity; slot++)
        if (worker->rounds.slots[slot].value)
            note_round(worker->rounds.slots[slot].value, notes);
}

void reductions_close(Worker *worker)
{
    partial_close(&bundle.values);
    table_clear(&worker->rounds, free_round);
    if (worker->spare_round)
        free_round(worker->spare_round);
}
