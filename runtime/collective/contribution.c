#include "collective/contribution.h"

#include "collective/reduction.h"
#include "collective/section.h"
#include "object/resident.h"

#include <whimbrel/section.h>

/* The arguments of a STEP_CONTRIBUTION, whose data is the values. */
typedef struct {
    WhimCollection over;
    WhimCallback done;
    uint64_t sequence;
    uint32_t reducer;
} Contribution;

/* A newcomer's rounds are those after the next commit. */
static void count_in_sparse_array(Worker *worker, Shard *shard, WhimChare member, const WhimReducer *reducer,
                                  const void *values, size_t size, WhimCallback done)
{
    Route *route = route_find(shard, member.index);
    if (route->has_joined && route->commit != shard->commits) {
        route->commit = shard->commits;
        route->rounds = 0;
    }
    RoundName name = {route->rounds++, done};
    if (route->has_joined)
        reduction_add(worker, member, &name, reducer, values, size);
    else
        fifo_push(&shard->uncommitted, reduction_part(worker, member, &name, reducer, values, size));
}

void contribution_count(Worker *worker, Message *message)
{
    const Contribution *contribution = message_args(message);
    Shard *shard = shard_for(worker, contribution->over.id);
    if (!shard->type) {
        fifo_push(&shard->early_contributions, message);
        return;
    }
    const WhimReducer *reducer = registry_find(WHIM_TABLE_REDUCERS, contribution->reducer);
    WhimChare member = whim_at(contribution->over, message->envelope.index);
    const void *values = message_data(message);
    size_t size = message->envelope.data_size;
    if (shard->section) {
        RoundName name = {section_next_round(shard, message->envelope.collection, member.index),
                          contribution->done};
        reduction_add(worker, member, &name, reducer, values, size);
    } else {
        count_in_sparse_array(worker, shard, member, reducer, values, size, contribution->done);
    }
    message_free(&worker->pool, message);
}

void contribution_handle(Worker *worker, Shard *shard, Message *message)
{
    Route *route = route_find(shard, message->envelope.index);
    TableKey key = {(uint64_t)route->index, ((const Contribution *)message_args(message))->sequence};
    if (key.minor != route->next_sequence) {
        table_insert(&shard->overtakers, key, message);
        return;
    }
    while (message) {
        contribution_count(worker, message);
        key.minor = ++route->next_sequence;
        message = table_find(&shard->overtakers, key);
        if (message)
            table_remove(&shard->overtakers, key);
    }
}

static void leave_to_home(Worker *worker, const void *self, Contribution contribution, const void *values,
                          size_t size)
{
    WhimChare chare = member_of(self)->chare;
    bool is_routed = placement_is_routed(chare.collection.id);
    contribution.sequence = is_routed ? resident_of(self)->sequence++ : 0;
    Envelope envelope = step_envelope(STEP_CONTRIBUTION, chare, sizeof contribution, size);
    Message *message = message_create(&worker->pool, &envelope, &contribution, values);
    if (!is_routed)
        contribution_count(worker, message);
    else if (resident_of(self)->is_away)
        worker_send(worker, placement_find(chare), message);
    else
        contribution_handle(worker, shard_of(member_of(self)), message);
}

/* Returns the size of the values. */
static size_t check(const Worker *worker, const char *call, const void *self, const WhimReducer *reducer,
                    const void *values, size_t count)
{
    if (member_of(self)->worker != worker)
        whim_abort("%s needs the `self` pointer of the running method", call);
    placement_kind(member_of(self)->chare.collection);
    size_t size = checked_product(count, reducer->entry.size);
    if (size && !values)
        whim_abort("a contribution to %s has a count of %zu but no values", reducer->entry.name, count);
    return size;
}

void whim_contribute(const void *self, const WhimReducer *reducer, const void *values, size_t count,
                     WhimCallback done)
{
    Worker *worker = worker_sending("whim_contribute");
    size_t size = check(worker, "whim_contribute", self, reducer, values, count);
    Member *member = member_of(self);
    WhimCollection own = member->chare.collection;
    if (placement_is_sparse(own.id))
        leave_to_home(worker, self, (Contribution){own, done, 0, reducer->entry.number}, values, size);
    else
        reduction_join(worker, self, &(RoundName){member->contributions++, done}, reducer, values, size);
}

void whim_contribute_to(WhimCollection section, const void *self, const WhimReducer *reducer,
                        const void *values, size_t count, WhimCallback done)
{
    Worker *worker = worker_sending("whim_contribute_to");
    section_require(section, "whim_contribute_to");
    size_t size = check(worker, "whim_contribute_to", self, reducer, values, count);
    leave_to_home(worker, self, (Contribution){section, done, 0, reducer->entry.number}, values, size);
}
