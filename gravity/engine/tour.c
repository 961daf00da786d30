#include "engine/tour.h"

enum { WINDOWS = 2 };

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

static void copy_aside(Engine *self, Track track, void *to, const void *from, size_t size)
{
    self->backend->copy_aside(self->backend, track, to, from, size);
    self->report.traffic.streamed += size;
}

static void copy_parts(Engine *self, Track track, unsigned parts, Particles to, Particles from,
                       IndexRange range)
{
    size_t first = range.begin, count = range.end - range.begin;
    if (parts & BODIES)
        copy_aside(self, track, to.bodies + first, from.bodies + first, count * sizeof(Body));
    if (parts & MOTIONS)
        copy_aside(self, track, to.motions + first, from.motions + first, count * sizeof(Motion));
    if (parts & FORCES)
        copy_aside(self, track, to.forces + first, from.forces + first, count * sizeof(Force));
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
    if (tour->skips_idle)
        backend->run(backend, KERNEL_empty_idle_stretch, scene, count);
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

bool engine_make_tour(Engine *self, const Tour *tour)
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
            if (next.stage.begin < next.stage.end)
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

void engine_run_on_stretch(Engine *self, Kernel kernel, Scene *scene)
{
    scene->loop_begin = scene->stretch.particles.begin;
    self->backend->run(self->backend, kernel, scene, scene->stretch.particles.end);
}

void engine_copy_out(Engine *self, void *to, const void *from, size_t size)
{
    self->backend->order_tracks(self->backend, TRACK_KERNELS, TRACK_OUT);
    copy_aside(self, TRACK_OUT, to, from, size);
}
