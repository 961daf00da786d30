#include "object/shard.h"

#include "collective/tree.h"
#include "object/creation.h"
#include "object/steward.h"

#include <stdlib.h>

WHIM_CHARE(WhimAnyChare);

Shard *shard_add(Worker *worker, uint64_t collection_id)
{
    Shard *shard = memory_zeroed(1, sizeof *shard);
    shard->collection.id = collection_id;
    table_insert(&worker->shards, (TableKey){.minor = collection_id}, shard);
    if (collection_id == stewards().id) {
        Blueprint blueprint = creation_blueprint(&whim_type_WhimSteward, stewards(), row_of(stewards().size));
        creation_fill(worker, shard, &blueprint);
        shard->is_ready = true;
    }
    return shard;
}

void shard_remove(Worker *worker, Shard *shard)
{
    table_remove(&worker->shards, (TableKey){.minor = shard->collection.id});
    worker->last_shard = NULL;
    free(shard);
}

void shard_make_ready(Worker *worker, Shard *shard)
{
    shard->is_ready = true;
    shard_resend_early(worker, shard);
}

void shard_resend_early(Worker *worker, Shard *shard)
{
    for (Message *early; (early = fifo_pop(&shard->early));)
        worker_send(worker, worker_place(worker), early);
}

static int64_t sum_over_ranks(const int64_t *counts, int first, int end)
{
    int64_t sum = 0;
    for (int number = first * layout.worker_count; number < end * layout.worker_count; number++)
        sum += counts[number];
    return sum;
}

void shard_take_census(const Worker *worker, Shard *shard, const int64_t *counts)
{
    int rank = layout.rank;
    shard->census =
        (Census){.total = sum_over_ranks(counts, 0, layout.rank_count),
                 .in_process = sum_over_ranks(counts, rank, rank + 1),
                 .collected_here = worker->index > 0
                                       ? shard->range.count
                                       : sum_over_ranks(counts, rank, tree_end(rank, layout.rank_count))};
}

void shard_refuse_method(const Shard *shard, const WhimMethod *method)
{
    whim_abort("%s is a method of %s but was sent to a chare of type %s", method->entry.name,
               method->type->entry.name, shard->type->entry.name);
}
