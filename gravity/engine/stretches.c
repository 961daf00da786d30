/* The phases of a run that spills, as tours. */
#include "engine/foresight.h"

static void visit_with_kernel(Engine *self, const Tour *tour, Scene *scene)
{
    engine_run_on_stretch(self, tour->kernel, scene);
}

/* A sort usually follows, in the same cube, and then needs no tour for its keys. */
static void visit_and_find_keys(Engine *self, const Tour *tour, Scene *scene)
{
    engine_run_on_stretch(self, tour->kernel, scene);
    scene->keys = scene->spare_keys;
    engine_run_on_stretch(self, KERNEL_start_order, scene);
}

static void visit_to_gather(Engine *self, const Tour *tour, Scene *scene)
{
    engine_run_on_stretch(self, KERNEL_gather_stretch, scene);
    scene->now = scene->spare;
    engine_give_owed_drift(self, tour, scene);
}

/* The kernels that take all particles, and touch the three arrays only at their own index. */
static Tour tour_for(const Scene *scene, Kernel kernel)
{
    Tour tour = {.reads = ALL_PARTS, .kernel = kernel, .visit = visit_with_kernel};
    switch (kernel) {
    case KERNEL_open_step:
    case KERNEL_open_step_with_gas:
        tour.writes = BODIES | MOTIONS;
        tour.visit = visit_and_find_keys;
        return tour;
    case KERNEL_start_order:
        tour.reads = BODIES;
        return scene->foreseen_keys ? (Tour){} : tour;
    case KERNEL_gather_in_order:
        tour.visit = visit_to_gather;
        tour.writes = ALL_PARTS;
        tour.fills_spare = true;
        return tour;
    case KERNEL_set_allowance:
        tour.reads = MOTIONS | FORCES;
        return scene->notes_rungs ? (Tour){} : tour;
    case KERNEL_assess_step:
    case KERNEL_assess_step_with_gas:
        tour.writes = scene->background != 0 ? FORCES : 0;
        tour.goes_by_leaves = tour.skips_idle = scene->kick.active_rung > 0;
        tour.phase = PHASE_KICK;
        return tour;
    case KERNEL_close_step:
    case KERNEL_close_step_with_gas:
        tour.writes = MOTIONS;
        return tour;
    default:
        return (Tour){};
    }
}

bool engine_run_in_stretches(Engine *self, Kernel kernel)
{
    Scene *scene = &self->scene;
    bool has_keys = self->has_spare_keys && cubes_equal(&self->keyed_cube, &scene->cube);
    self->has_spare_keys = false;
    if (engine_foresight_serves(self, kernel))
        return true;
    const Tour tour = tour_for(scene, kernel);
    if (!tour.visit || scene->count == 0)
        return false;
    if (kernel == KERNEL_start_order && has_keys) {
        engine_copy(self, scene->keys, scene->spare_keys, scene->count * sizeof *scene->keys);
        return true;
    }
    if (tour.fills_spare)
        self->backend->run(self->backend, KERNEL_settle_order, scene, scene->count);
    engine_make_tour(self, &tour);
    if (tour.fills_spare)
        scene->foreseen_keys = nullptr;
    self->has_spare_keys = tour.visit == visit_and_find_keys;
    self->keyed_cube = scene->cube;
    return true;
}

static void visit_to_summarise(Engine *self, WHIM_UNUSED const Tour *tour, Scene *scene)
{
    self->backend->summarise(self->backend, scene);
}

static void visit_to_gather_and_summarise(Engine *self, const Tour *tour, Scene *scene)
{
    visit_to_gather(self, tour, scene);
    self->backend->summarise(self->backend, scene);
}

static void gather_and_summarise(Engine *self)
{
    Scene *scene = &self->scene;
    const Tour plain = tour_for(scene, KERNEL_gather_in_order);
    Tour tour = plain;
    tour.goes_by_leaves = true;
    tour.phase = PHASE_MOMENTS;
    tour.visit = visit_to_gather_and_summarise;
    if (!engine_make_tour(self, &tour))
        engine_make_tour(self, &plain);
    const Room room = scene->room;
    engine_swap_stores(self, STORE_PARTICLES, STORE_SPARE_PARTICLES);
    engine_point_at_stores(self);
    scene->room = room;
    scene->tree.bodies = scene->now.bodies;
    scene->awaits_gather = false;
    scene->foreseen_keys = nullptr;
}

void engine_summarise_in_stretches(Engine *self)
{
    if (self->scene.awaits_gather)
        gather_and_summarise(self);
    else if (self->scene.count > 0)
        engine_make_tour(self, &(Tour){.reads = BODIES,
                                       .goes_by_leaves = true,
                                       .phase = PHASE_MOMENTS,
                                       .visit = visit_to_summarise});
}

static void visit_to_pull(Engine *self, const Tour *tour, Scene *scene)
{
    self->backend->gravity(self->backend, scene);
    if (tour->kernel == KERNEL_COUNT)
        return;
    self->backend->begin_phase(self->backend, PHASE_KICK);
    engine_run_on_stretch(self, tour->kernel, scene);
    engine_foresee_stretch(self, scene);
}

void engine_pull_in_stretches(Engine *self, Kernel assessment)
{
    const Scene *scene = &self->scene;
    bool renews_all = !scene->adds_forces && scene->kick.active_rung == 0 && self->requests_all;
    unsigned reads = BODIES | (renews_all ? 0 : FORCES) | (assessment == KERNEL_COUNT ? 0 : MOTIONS);
    engine_plan_foresight(self, renews_all && assessment == KERNEL_assess_step);
    engine_make_tour(self, &(Tour){.reads = reads,
                                   .skips_idle = scene->kick.active_rung > 0,
                                   .writes = FORCES,
                                   .goes_by_leaves = true,
                                   .phase = PHASE_WALK,
                                   .kernel = assessment,
                                   .visit = visit_to_pull});
}
