/* A force evaluation: the tree, the pieces' requests, local then remote gravity, and the assessment. A
 * periodic box takes all its sources in one pass, so that their pulls cancel before they are rounded. */
#include "engine/forest.h"
#include "engine/gas.h"

#include <stdlib.h>

WHIM_METHOD(Engine, engine_evaluate, EngineEvaluate)
{
    self->done = args->done;
    self->scene.kick = args->kick;
    self->scene.rungs = args->rungs;
    self->scene.tolerance = (float)args->tolerance;
    self->scene.outlook = args->outlook;
    self->scene.grade = GREATER(grade_for(self->tolerance), args->outlook.least_grade);
    self->scene.error_share = share_of_tolerance(args->tolerance);
    engine_prepare_tree(self, args->needs_new_tree);
    whim_batcher_expect(self->force_requests, self->piece_count);
}

WHIM_METHOD(Engine, engine_request_forces, KeyRange)
{
    whim_batcher_submit(self->force_requests, args, (WhimCallback){0});
}

static void run_pass(Engine *self);

static void start_remote_pass(Engine *self)
{
    engine_plant_sources(self);
    self->scene.adds_forces = true;
    run_pass(self);
}

/* Local forces come first, then the remote ones by rank, so the sums have one order. */
static bool is_last_pass(const Engine *self)
{
    return self->scene.adds_forces || self->scene.period > 0 || !has_peers(self) || lacks_gravity(self);
}

/* Starts again if the tree turns out unfit. With other processes that was settled for the outline. */
static bool confirm_tree(Engine *self)
{
    if (has_peers(self) || engine_confirm_tree(self))
        return true;
    engine_compute_forces(self);
    return false;
}

/* A pass that runs out of room may have counted some of its work, and where it does so depends on timing. */
static void copy_accounts(Engine *self, StoreName to, StoreName from)
{
    const size_t size = ACCOUNTS * sizeof(Account);
    if (self->scene.accounts)
        engine_copy(self, engine_store(self, to, size), engine_store(self, from, size), size);
}

static void end_pass(Engine *self)
{
    const Status *status = self->backend->status;
    if (self->scene.period == 0 && !(status->flags & FLAG_LISTS_FULL) && !confirm_tree(self))
        return;
    if (status->flags & FLAG_WRONGLY_PRUNED)
        whim_abort("internal error: the walk needed a cell that another process had pruned");
    if (status->flags & FLAG_LISTS_FULL) {
        self->scene.list_doublings[self->scene.grade]++;
        CLEAR_STATUS(self, flags);
        copy_accounts(self, STORE_ACCOUNTS, STORE_ACCOUNTS_BEFORE_PASS);
        run_pass(self);
        return;
    }
    interactions_add(&self->report.interactions, &status->interactions);
    if (!is_last_pass(self)) {
        engine_await_mail(self, MAIL_TREES, start_remote_pass);
        return;
    }
    const Interactions *counted = &self->report.interactions;
    self->report.work = work_of(status->tally.active, counted->pairs, counted->cell_particle);
    self->report.busiest_work = self->report.work;
    self->report.tally = status->tally;
    self->scene.owes_kick = true;
    whim_batch_complete(self->batch, NULL, 0);
    engine_report(self);
}

/* Returns the assessment, or KERNEL_COUNT if that was done on the way. */
static Kernel pull(Engine *self, Kernel assessment)
{
    Backend *backend = self->backend;
    const Scene *scene = &self->scene;
    if (!self->spills) {
        backend->gravity(backend, scene);
    } else if (scene->period > 0) {
        engine_pull_in_stretches(self, KERNEL_COUNT);
    } else {
        engine_pull_in_stretches(self, assessment);
        return KERNEL_COUNT;
    }
    if (scene->period > 0) {
        backend->begin_phase(backend, PHASE_FAR);
        backend->pull_lattice(backend, scene);
    }
    return assessment;
}

static void run_pass(Engine *self)
{
    const Scene *scene = &self->scene;
    CLEAR_STATUS(self, interactions);
    copy_accounts(self, STORE_ACCOUNTS_BEFORE_PASS, STORE_ACCOUNTS);
    engine_find_encounter_rates(self);
    Kernel assessment = is_last_pass(self) ? STEP_KERNEL(self, assess_step) : KERNEL_COUNT;
    if (scene->count > 0 && scene->range_count > 0 && scene->sources.root_count > 0)
        assessment = pull(self, assessment);
    if (assessment != KERNEL_COUNT)
        engine_run(self, assessment, scene->count);
    engine_then(self, end_pass);
}

static void start_periodic_pass(Engine *self)
{
    engine_plant_sources(self);
    if (self->scene.count > 0)
        engine_couple_lattice(self);
    run_pass(self);
}

static void await_images(Engine *self)
{
    if (confirm_tree(self))
        engine_await_mail(self, MAIL_TREES, start_periodic_pass);
}

void engine_compute_forces(Engine *self)
{
    Scene *scene = &self->scene;
    scene->adds_forces = false;
    if (scene->period == 0) {
        scene->sources = lacks_gravity(self) ? (Forest){} : scene->tree;
        run_pass(self);
        return;
    }
    if (!has_peers(self))
        engine_sum_lattice(self);
    scene->outline = engine_store(self, STORE_OUTLINE, sizeof(Region));
    engine_run(self, KERNEL_outline_root, 1);
    engine_prune(self, 1, true);
    engine_then(self, await_images);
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
    self->requests_all = self->scene.range_count == 1 && ranges[0].begin == 0 && ranges[0].end >= KEY_END;
    bool shares_tree = has_peers(self) && !lacks_gravity(self);
    engine_find_gas_rates(self, shares_tree ? engine_share_tree : engine_compute_forces);
}
