/* The phases of a run that spills (placement.c). A tour takes the particles through two windows on the
 * device, a stretch of the curve at a time: while kernels work in one, the other is emptied and filled. */
#include "engine/state.h"

enum { WINDOWS = 2 };
enum { BODIES = 1, MOTIONS = 2, FORCES = 4, ALL_PARTS = 7 };

typedef struct Tour Tour;
struct Tour {
    unsigned reads, writes; /* what is written but not read must be overwritten in full */
    bool fills_spare;       /* it writes there, and not in place */
    bool goes_by_leaves;
    Phase phase; /* if it does */
    Kernel kernel;
    /* The scene's particles are those of the window, and the room is what remains of the workspace. */
    void (*visit)(Engine *self, const Tour *tour, Scene *scene);
};

/* The workspace for each particle of a stretch: the windows, and a pass's lists and sources. */
static size_t bytes_per_particle(const Scene *scene)
{
    return 2 * WINDOWS * sizeof(Particle) + LIKELY_PASS_SIZE(scene->grade) / 10;
}

static size_t window_length(uint32_t stretch_length)
{
    return (size_t)stretch_length + LEAF_CAPACITY + 2 * STRETCH_MARGIN;
}

static Particles take_window(Room *room, size_t length)
{
    Body *bodies = (Body *)room->start;
    Motion *motions = (Motion *)(bodies + length);
    room_take(room, length * sizeof(Particle));
    return (Particles){bodies, motions, (Force *)(motions + length)};
}

/* So that kernels find a particle by its usual index. */
static Particles starting_at(Particles window, uint32_t first)
{
    return (Particles){window.bodies - first, window.motions - first, window.forces - first};
}

static void copy_parts(Engine *self, Track track, unsigned parts, Particles to, Particles from,
                       IndexRange range)
{
    Backend *backend = self->backend;
    size_t first = range.begin, count = range.end - range.begin;
    if (parts & BODIES)
        backend->copy_aside(backend, track, to.bodies + first, from.bodies + first, count * sizeof(Body));
    if (parts & MOTIONS)
        backend->copy_aside(backend, track, to.motions + first, from.motions + first, count * sizeof(Motion));
    if (parts & FORCES)
        backend->copy_aside(backend, track, to.forces + first, from.forces + first, count * sizeof(Force));
    self->report.traffic.streamed +=
        count * ((parts & BODIES ? sizeof(Body) : 0) + (parts & MOTIONS ? sizeof(Motion) : 0) +
                 (parts & FORCES ? sizeof(Force) : 0));
}

/* Returns how many there are: none if the tour needs a tree, and that is not fit. */
static uint32_t find_stretches(Engine *self, const Tour *tour, Scene *scene)
{
    Backend *backend = self->backend;
    uint32_t length = scene->stretch_length, count = (scene->count + length - 1) / length;
    scene->stretches = engine_store(self, STORE_STRETCHES, count * sizeof(Stretch));
    if (!tour->goes_by_leaves)
        return count;
    backend->run(backend, KERNEL_find_stretch, scene, count);
    engine_copy(self, backend->status, scene->status, sizeof(Status));
    backend->wait(backend);
    backend->begin_phase(backend, tour->phase);
    return tree_is_fit(scene, backend->status) ? count : 0;
}

static void aim_at(Scene *scene, const Tour *tour, const Particles windows[WINDOWS], uint32_t number)
{
    uint32_t begin = number * scene->stretch_length,
             end = LESSER(begin + scene->stretch_length, scene->count);
    scene->stretch = tour->goes_by_leaves ? scene->stretches[number] : (Stretch){.particles = {begin, end}};
    scene->stage = scene->stretch.particles;
    scene->window = (IndexRange){scene->stage.begin - LESSER(scene->stage.begin, STRETCH_MARGIN),
                                 LESSER(scene->stage.end + STRETCH_MARGIN, scene->count)};
    scene->now = starting_at(windows[number % WINDOWS], scene->window.begin);
    scene->tree.bodies = scene->now.bodies;
}

/* Returns false if it needs a tree, and that is not fit. */
static bool make_tour(Engine *self, const Tour *tour)
{
    Backend *backend = self->backend;
    Scene scene = self->scene;
    scene.whole = scene.now;
    scene.room = engine_workspace(self);
    size_t length =
        (scene.room.size - window_length(0) * (WINDOWS + 1) * sizeof(Particle)) / bytes_per_particle(&scene);
    scene.stretch_length = (uint32_t)LESSER(length, scene.count);
    Particles windows[WINDOWS], spares[WINDOWS];
    for (int slot = 0; slot < WINDOWS; slot++) {
        windows[slot] = take_window(&scene.room, window_length(scene.stretch_length));
        spares[slot] = take_window(&scene.room, tour->fills_spare ? scene.stretch_length + LEAF_CAPACITY : 0);
    }
    uint32_t count = find_stretches(self, tour, &scene);

    Scene next = scene;
    backend->order_tracks(backend, TRACK_KERNELS, TRACK_IN);
    for (uint32_t number = 0; number <= count; number++) {
        scene = next;
        backend->order_tracks(backend, TRACK_IN, TRACK_KERNELS);
        if (number < count) {
            aim_at(&next, tour, windows, number);
            backend->order_tracks(backend, TRACK_OUT, TRACK_IN); /* the window's last stretch has left */
            copy_parts(self, TRACK_IN, tour->reads, next.now, next.whole, next.window);
        }
        if (number == 0 || scene.stage.begin == scene.stage.end)
            continue;
        scene.spare =
            tour->fills_spare ? starting_at(spares[number % WINDOWS], scene.stage.begin) : scene.now;
        tour->visit(self, tour, &scene);
        backend->order_tracks(backend, TRACK_KERNELS, TRACK_OUT);
        copy_parts(self, TRACK_OUT, tour->writes, tour->fills_spare ? self->scene.spare : scene.whole,
                   scene.spare, scene.stretch.particles);
    }
    backend->order_tracks(backend, TRACK_OUT, TRACK_KERNELS);
    return count > 0;
}

static void run_on_stretch(Engine *self, Kernel kernel, Scene *scene)
{
    scene->loop_begin = scene->stretch.particles.begin;
    self->backend->run(self->backend, kernel, scene, scene->stretch.particles.end);
}

static void visit_with_kernel(Engine *self, const Tour *tour, Scene *scene)
{
    run_on_stretch(self, tour->kernel, scene);
}

/* A sort usually follows, in the same cube, and then needs no tour for its keys. */
static void visit_and_find_keys(Engine *self, const Tour *tour, Scene *scene)
{
    run_on_stretch(self, tour->kernel, scene);
    scene->keys = scene->spare_keys;
    run_on_stretch(self, KERNEL_start_order, scene);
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
        return tour;
    case KERNEL_gather_in_order:
        tour.kernel = KERNEL_gather_stretch;
        tour.writes = ALL_PARTS;
        tour.fills_spare = true;
        return tour;
    case KERNEL_set_allowance:
        tour.reads = MOTIONS | FORCES;
        return tour;
    case KERNEL_assess_step:
    case KERNEL_assess_step_with_gas:
        tour.writes = scene->background != 0 ? FORCES : 0;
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
    const Tour tour = tour_for(scene, kernel);
    bool has_keys = self->has_spare_keys && cubes_equal(&self->keyed_cube, &scene->cube);
    self->has_spare_keys = false;
    if (!tour.visit || scene->count == 0)
        return false;
    if (kernel == KERNEL_start_order && has_keys) {
        engine_copy(self, scene->keys, scene->spare_keys, scene->count * sizeof *scene->keys);
        return true;
    }
    if (tour.fills_spare)
        self->backend->run(self->backend, KERNEL_settle_order, scene, scene->count);
    make_tour(self, &tour);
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
    run_on_stretch(self, tour->kernel, scene);
    scene->now = scene->spare;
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
    if (!make_tour(self, &tour))
        make_tour(self, &plain);
    const Room room = scene->room;
    engine_swap_stores(self, STORE_PARTICLES, STORE_SPARE_PARTICLES);
    engine_point_at_stores(self);
    scene->room = room;
    scene->tree.bodies = scene->now.bodies;
    scene->awaits_gather = false;
}

void engine_summarise_in_stretches(Engine *self)
{
    if (self->scene.awaits_gather)
        gather_and_summarise(self);
    else if (self->scene.count > 0)
        make_tour(self, &(Tour){.reads = BODIES,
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
    run_on_stretch(self, tour->kernel, scene);
}

void engine_pull_in_stretches(Engine *self, Kernel assessment)
{
    const Scene *scene = &self->scene;
    bool renews_all = !scene->adds_forces && scene->kick.active_rung == 0 && self->requests_all;
    unsigned reads = BODIES | (renews_all ? 0 : FORCES) | (assessment == KERNEL_COUNT ? 0 : MOTIONS);
    make_tour(self, &(Tour){.reads = reads,
                            .writes = FORCES,
                            .goes_by_leaves = true,
                            .phase = PHASE_WALK,
                            .kernel = assessment,
                            .visit = visit_to_pull});
}
