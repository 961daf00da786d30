/* A force evaluation: tree, moments, the pieces' requests, local then remote gravity, and the closing kick.
 */
#include "engine/state.h"

#include <stdlib.h>

static void build_tree(Engine *self);

static void summarise_tree(Engine *self)
{
    Scene *scene = &self->scene;
    const Status *status = self->backend->status;
    if (status->flags & (FLAG_LONG_TIES | FLAG_CELLS_FULL)) {
        if (status->flags & FLAG_LONG_TIES) {
            scene->sorts_long_ties = true;
            self->is_sorted = false;
        } else {
            scene->cell_capacity *= 2;
            CLEAR_STATUS(self, flags);
        }
        build_tree(self);
        return;
    }
    scene->cell_count = 0;
    for (int depth = 0; status->level_size[depth] > 0; depth++)
        scene->cell_count += status->level_size[depth];
    scene->tree.moments = engine_store(self, STORE_MOMENTS, scene->cell_count * sizeof(Moments));
    engine_run(self, KERNEL_summarise_leaf, scene->cell_count);
    engine_run(self, KERNEL_summarise_parent, 0);
    whim_batcher_expect(self->force_requests, (size_t)whim_local_count(self->pieces));
}

static void build_tree(Engine *self)
{
    Scene *scene = &self->scene;
    engine_sort(self);
    uint32_t likely_cells = scene->count / (LEAF_CAPACITY / 4) + 64;
    scene->cell_capacity = GREATER(scene->cell_capacity, likely_cells);
    scene->nodes = engine_store(self, STORE_NODES, scene->cell_capacity * sizeof(Node));
    scene->tree.cells = engine_store(self, STORE_CELLS, scene->cell_capacity * sizeof(Cell));
    scene->tree.bodies = scene->now.bodies;
    scene->tree.root_count = scene->count > 0;
    CLEAR_STATUS(self, level_size);
    engine_run(self, KERNEL_plant_root, scene->tree.root_count);
    engine_run(self, KERNEL_split_cell, 0);
    engine_then(self, summarise_tree);
}

WHIM_METHOD(Engine, engine_evaluate, EngineEvaluate)
{
    self->done = args->done;
    self->pieces = args->pieces;
    self->scene.kick = args->kick;
    self->scene.rungs = args->rungs;
    self->scene.error_share = share_of_tolerance(args->tolerance);
    build_tree(self);
}

WHIM_METHOD(Engine, engine_request_forces, KeyRange)
{
    whim_batcher_submit(self->force_requests, args, (WhimCallback){0});
}

static void run_pass(Engine *self);

static void start_remote_pass(Engine *self)
{
    engine_import_trees(self);
    self->scene.adds_forces = true;
    run_pass(self);
}

/* Local forces come first, then the remote ones by rank, so the sums have one order. */
static bool is_last_pass(const Engine *self)
{
    return self->scene.adds_forces || whim_rank_count() == 1;
}

static void end_pass(Engine *self)
{
    const Status *status = self->backend->status;
    if (status->flags & FLAG_WRONGLY_PRUNED)
        whim_abort("internal error: the walk needed a cell that another process had pruned");
    if (status->flags & FLAG_LISTS_FULL) {
        self->scene.list_doublings++;
        CLEAR_STATUS(self, flags);
        run_pass(self);
        return;
    }
    interactions_add(&self->report.interactions, &status->interactions);
    if (!is_last_pass(self)) {
        engine_await_mail(self, MAIL_TREES, start_remote_pass);
        return;
    }
    self->report.tally = status->tally;
    self->scene.owes_kick = true;
    whim_batch_complete(self->batch, NULL, 0);
    engine_report(self);
}

static void run_pass(Engine *self)
{
    const Scene *scene = &self->scene;
    CLEAR_STATUS(self, interactions);
    if (scene->count > 0 && scene->range_count > 0 && scene->sources.root_count > 0)
        self->backend->gravity(self->backend, scene);
    if (is_last_pass(self))
        engine_run(self, KERNEL_assess_step, scene->count);
    engine_then(self, end_pass);
}

void engine_compute_local_forces(Engine *self)
{
    self->scene.sources = self->scene.tree;
    self->scene.adds_forces = false;
    run_pass(self);
}

static int by_beginning(const void *first, const void *second)
{
    uint64_t left = ((const KeyRange *)first)->begin, right = ((const KeyRange *)second)->begin;
    return (left > right) - (left < right);
}

/* Returns how many ranges remain: ascending, apart and not empty. */
static size_t merge_ranges(KeyRange *ranges, size_t count)
{
    if (count > 1)
        qsort(ranges, count, sizeof *ranges, by_beginning);
    size_t merged = 0;
    for (size_t index = 0; index < count; index++) {
        KeyRange range = ranges[index];
        if (range.begin >= range.end)
            continue;
        if (merged > 0 && range.begin <= ranges[merged - 1].end)
            ranges[merged - 1].end = GREATER(ranges[merged - 1].end, range.end);
        else
            ranges[merged++] = range;
    }
    return merged;
}

void engine_serve_forces(void *owner, WhimBatch *batch)
{
    Engine *self = owner;
    KeyRange *ranges = whim_batch_requests(batch);
    self->batch = batch;
    self->report.requests += whim_batch_count(batch);
    self->report.launches += whim_batch_count(batch) > 0;
    engine_set_ranges(self, ranges, merge_ranges(ranges, whim_batch_count(batch)));
    if (whim_rank_count() == 1)
        engine_compute_local_forces(self);
    else
        engine_share_tree(self);
}
