/* The CUDA back end: one stream, on which particles stay from the first step to the last. */
#include "kernel/backend.h"
#include "cuda/launch.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_MARKS = 64 };
constexpr size_t ITEMS_PER_STAGE = (size_t)1 << 31;

typedef struct {
    SceneLaunch *summarise;
    PassLaunch *far, *near, *wide, *quiet;
    SceneLaunch *sum_lattice, *pull_lattice;
} Launches;

#define LAUNCHES(grade, precision)        \
    {cuda_launch_summarise_##grade,       \
     cuda_launch_far_##grade,             \
     cuda_launch_near_##grade,            \
     cuda_launch_wide_##grade,            \
     cuda_launch_quiet_##grade,           \
     cuda_launch_lattice_sum_##precision, \
     cuda_launch_lattice_pull_##precision}
static const Launches launches_of[GRADE_COUNT] = {LAUNCHES(standard, single), LAUNCHES(fine, single),
                                                  LAUNCHES(precise, double)};

typedef struct {
    Backend base;
    WhimDevice *device;
    WhimStream *tracks[TRACK_COUNT]; /* all but the first are made on first use */
    Store overflow;                  /* for the parts of a pass that do not fit the room */
    uint64_t allocations;            /* reported so far */
    double seconds[PHASE_COUNT];
    /* Each event opens a phase and closes the one before. */
    cudaEvent_t events[MOST_MARKS];
    Phase phases[MOST_MARKS];
    int marks;
} CudaBackend;

static WhimStream *stream_of(Backend *self)
{
    return ((CudaBackend *)self)->tracks[TRACK_KERNELS];
}

static void check(cudaError_t status, const char *operation)
{
    if (status != cudaSuccess)
        whim_abort("%s failed: %s", operation, cudaGetErrorString(status));
}

static Store allocate(Backend *self, Place place, size_t size)
{
    void *block = place == ON_DEVICE ? whim_device_try_alloc(stream_of(self), size) : NULL;
    return block ? (Store){block, size, ON_DEVICE}
                 : (Store){whim_pinned_alloc(stream_of(self), size), size, ON_HOST};
}

static void release(Backend *self, Store store)
{
    if (store.place == ON_DEVICE) {
        whim_device_free(stream_of(self), store.data);
    } else {
        whim_pinned_free(stream_of(self), store.data);
        whim_pinned_trim(((CudaBackend *)self)->device); /* stores only grow, so none would take it again */
    }
}

static WhimStream *track_of(Backend *base, Track track)
{
    CudaBackend *self = (CudaBackend *)base;
    if (!self->tracks[track])
        self->tracks[track] = whim_stream_create(self->device);
    return self->tracks[track];
}

static void copy_aside(Backend *self, Track track, void *to, const void *from, size_t size)
{
    whim_stream_copy(track_of(self, track), to, from, size);
}

static void order_tracks(Backend *self, Track leader, Track follower)
{
    whim_stream_wait(track_of(self, follower), track_of(self, leader));
}

static void copy(Backend *self, void *to, const void *from, size_t size)
{
    whim_stream_copy(stream_of(self), to, from, size);
}

static void zero(Backend *self, void *block, size_t size)
{
    whim_stream_zero(stream_of(self), block, size);
}

static void begin_phase(Backend *base, Phase phase)
{
    CudaBackend *self = (CudaBackend *)base;
    Phase current = self->marks > 0 ? self->phases[self->marks - 1] : PHASE_COUNT;
    if (phase == current || (self->marks == MOST_MARKS - 1 && phase != PHASE_COUNT))
        return;
    check(cudaEventRecord(self->events[self->marks], whim_stream_native(stream_of(base))), "marking a phase");
    self->phases[self->marks++] = phase;
}

static void notify(Backend *self, WhimCallback done)
{
    begin_phase(self, PHASE_COUNT);
    whim_stream_notify(stream_of(self), done);
}

static void read_marks(CudaBackend *self)
{
    for (int mark = 1; mark < self->marks; mark++) {
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, self->events[mark - 1], self->events[mark]),
              "timing a phase");
        self->seconds[self->phases[mark - 1]] += 1e-3 * milliseconds;
    }
    self->marks = 0;
}

static void catch_up(Backend *self)
{
    begin_phase(self, PHASE_COUNT);
    check(cudaStreamSynchronize(whim_stream_native(stream_of(self))), "waiting for the GPU");
    read_marks((CudaBackend *)self);
}

static void collect(Backend *base, Report *report)
{
    CudaBackend *self = (CudaBackend *)base;
    read_marks(self);
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        report->seconds[phase] += self->seconds[phase];
        self->seconds[phase] = 0;
    }
    uint64_t allocations = whim_device_pool_statistics(self->device).allocations +
                           whim_pinned_pool_statistics(self->device).allocations;
    report->allocations += allocations - self->allocations;
    self->allocations = allocations;
}

static void run(Backend *self, Kernel kernel, const Scene *scene, uint32_t count)
{
    cuda_launch_kernel(stream_of(self), kernel, scene, count);
}

static uint32_t sort(Backend *self, const Scene *scene, uint32_t needless_bits)
{
    cuda_launch_sort(stream_of(self), scene, needless_bits);
    return needless_bits;
}

static void select_marked(Backend *self, const Scene *scene, uint32_t *count)
{
    cuda_launch_select(stream_of(self), scene, count);
}

static void summarise(Backend *self, const Scene *scene)
{
    launches_of[scene->grade].summarise(stream_of(self), scene);
}

static void sum_lattice(Backend *self, const Scene *scene)
{
    launches_of[scene->grade].sum_lattice(stream_of(self), scene);
}

static void pull_lattice(Backend *self, const Scene *scene)
{
    launches_of[scene->grade].pull_lattice(stream_of(self), scene);
}

/* Enough for the lists of usual systems, and for the regions that the walkers leave unfinished. */
static size_t likely_items(const Scene *scene)
{
    size_t regions = (size_t)walkers_for(scene) * 3 * LISTS;
    return ((size_t)LIKELY_ITEMS(scene->grade) * CELL_ROOM(scene) + regions * REGION_ITEMS)
           << scene->list_doublings[scene->grade];
}

static void refuse_lists(void)
{
    whim_abort("the interaction lists outgrew the GPU: raise dForceTolerance, lower the softening or use "
               "more processes");
}

/* Lists that would be too long are made and used in stages. A pass that adds to the forces cannot be, because
 * it could not start again once a stage had found no room. */
static uint32_t stages_for(const Scene *scene)
{
    size_t items = likely_items(scene);
    size_t stages = scene->adds_forces ? 1 : (items + ITEMS_PER_STAGE - 1) / ITEMS_PER_STAGE;
    if (items / stages / 2 > UINT32_MAX || stages > LEAF_ROOM(scene))
        refuse_lists();
    return (uint32_t)stages;
}

/* Takes from the room what fits there, and the rest from the overflow. */
static void find_memory(Backend *self, Place place, Room *room, const size_t *sizes, void **blocks, int count)
{
    Room scratch = {0};
    for (int part = 0; part < count; part++) {
        blocks[part] = room_take(room, sizes[part]);
        if (!blocks[part])
            scratch.size += WHOLE_LINES(sizes[part]);
    }
    Store *overflow = &((CudaBackend *)self)->overflow;
    if (scratch.size > overflow->size) {
        release(self, *overflow);
        *overflow = allocate(self, place, whim_block_size(scratch.size));
    }
    scratch.start = overflow->data;
    for (int part = 0; part < count; part++)
        if (!blocks[part])
            blocks[part] = room_take(&scratch, sizes[part]);
}

static Pass prepare_pass(Backend *self, const Scene *scene, size_t items)
{
    enum { QUEUED, LISTED, LOCALS, ITEMS, PARTS };
    size_t first_cell = scene->stretch.cells.begin, cells = END_OF_CELLS(scene) - first_cell;
    size_t queue_length = pass_leaves(scene);
    size_t zeroed = sizeof(Counters) + (queue_length + MOST_WALKERS) * sizeof(uint32_t);
    size_t sizes[PARTS] = {[QUEUED] = zeroed + (QUEUES - 1) * queue_length * sizeof(uint32_t),
                           [LISTED] = cells * sizeof(Lists),
                           [LOCALS] = cells * LOCAL_SIZE(scene->grade),
                           [ITEMS] = items * sizeof(uint32_t)};
    void *blocks[PARTS];
    Room room = scene->room;
    find_memory(self, IS_STREAMED(scene) ? ON_HOST : ON_DEVICE, &room, sizes, blocks, PARTS);
    if ((char *)blocks[ITEMS] + WHOLE_LINES(sizes[ITEMS]) == room.start)
        items = LESSER(items + room.size / sizeof(uint32_t), UINT32_MAX);

    Pass pass = {.counters = blocks[QUEUED],
                 .lists = (Lists *)blocks[LISTED] - first_cell,
                 .locals = (char *)blocks[LOCALS] - first_cell * LOCAL_SIZE(scene->grade),
                 .items = blocks[ITEMS],
                 .item_capacity = (uint32_t)items};
    pass.queues[QUEUE_TASKS] = (uint32_t *)(pass.counters + 1);
    for (int queue = QUEUE_TASKS + 1; queue < QUEUES; queue++)
        pass.queues[queue] = pass.queues[QUEUE_TASKS] + MOST_WALKERS + (size_t)queue * queue_length;
    zero(self, pass.counters, zeroed);
    return pass;
}

/* Takes a third of the room. */
static Depot prepare_depot(Backend *self, Room *room)
{
    const size_t bodies_per_slot = 12,
                 slot_size = sizeof(uint32_t) + sizeof(Cell) + bodies_per_slot * sizeof(Body);
    size_t slots = room->size / 3 / slot_size, zeroed = (1 + slots) * sizeof(uint32_t);
    Depot depot = {.slots = (uint32_t)slots, .body_capacity = (uint32_t)(slots * bodies_per_slot)};
    depot.body_count = room_take(room, zeroed);
    depot.names = depot.body_count + 1;
    depot.copies.cells = room_take(room, slots * sizeof(Cell));
    depot.copies.bodies = room_take(room, depot.body_capacity * sizeof(Body));
    zero(self, depot.body_count, zeroed);
    return depot;
}

/* The depot may be NULL. */
static void run_stage(Backend *self, const Scene *scene, size_t items, const Depot *depot)
{
    WhimStream *stream = stream_of(self);
    const Launches *launches = &launches_of[scene->grade];
    begin_phase(self, PHASE_WALK);
    Pass pass = prepare_pass(self, scene, items);
    cuda_launch_walk(stream, scene, &pass);
    Scene paired = *scene;
    if (depot) {
        begin_phase(self, PHASE_NEAR);
        cuda_launch_fetch(stream, scene, &pass, depot);
        paired.sources = depot->copies;
    }
    begin_phase(self, PHASE_FAR);
    launches->far(stream, scene, &pass);
    begin_phase(self, PHASE_NEAR);
    launches->near(stream, &paired, &pass);
    begin_phase(self, PHASE_FAR);
    launches->wide(stream, scene, &pass);
    if (scene->adds_forces)
        launches->quiet(stream, scene, &pass);
}

/* A stage that finds no room has changed nothing. Returns whether it is done. */
static bool try_stage(Backend *self, const Scene *scene, size_t items, const Depot *depot)
{
    uint32_t *flags = &self->status->flags;
    run_stage(self, scene, items, depot);
    copy(self, flags, &scene->status->flags, sizeof *flags);
    catch_up(self);
    if (!(*flags & FLAG_LISTS_FULL) || *flags & FLAG_WRONGLY_PRUNED) /* which ends the job */
        return true;
    zero(self, &scene->status->flags, sizeof *flags);
    return false;
}

/* There is no more room to be had on the device, so a stage is halved until it fits. What a few leaves need
 * may come from the host. */
static void pull_on_stretch(Backend *self, const Scene *scene, uint32_t begin, uint32_t end)
{
    Scene staged = *scene;
    staged.stage = (IndexRange){begin, end};
    size_t items = scene->room.size / 8 / sizeof(uint32_t);
    if (end - begin <= 2 * LEAF_CAPACITY) {
        for (; !try_stage(self, &staged, items, NULL); items *= 2)
            if (2 * items > UINT32_MAX)
                refuse_lists();
        return;
    }
    Depot depot = prepare_depot(self, &staged.room);
    if (try_stage(self, &staged, items, &depot))
        return;
    pull_on_stretch(self, scene, begin, (begin + end) / 2);
    pull_on_stretch(self, scene, (begin + end) / 2, end);
}

static void gravity(Backend *self, const Scene *scene)
{
    if (IS_STREAMED(scene)) {
        pull_on_stretch(self, scene, scene->stage.begin, scene->stage.end);
        return;
    }
    uint32_t stages = stages_for(scene), length = (scene->count - 1) / stages + 1;
    Scene staged = *scene;
    for (uint32_t begin = 0; begin < scene->count; begin += length) {
        staged.stage = (IndexRange){begin, begin + length};
        run_stage(self, &staged, LESSER(likely_items(scene) / stages, UINT32_MAX), NULL);
    }
}

static void destroy(Backend *base)
{
    CudaBackend *self = (CudaBackend *)base;
    release(base, self->overflow);
    whim_pinned_free(stream_of(base), base->status);
    for (int track = 0; track < TRACK_COUNT; track++)
        whim_stream_destroy(self->tracks[track]);
    for (int mark = 0; mark < MOST_MARKS; mark++)
        check(cudaEventDestroy(self->events[mark]), "destroying an event");
    free(self);
}

Backend *cuda_backend_create(const char **why_not)
{
    WhimDevice *device = whim_device(why_not);
    if (!device)
        return NULL;
    WhimStream *stream = whim_stream_create(device);
    *why_not = whim_device_budget(device) < LEAST_BUDGET
                   ? "it needs at least 1 MiB of GPU memory; see --gpu-memory"
                   : cuda_check_kernels(stream);
    if (*why_not) {
        whim_stream_destroy(stream);
        return NULL;
    }
    whim_stream_scratch(stream, LEAST_BUDGET / 4); /* for tallies, before the stores can fill the device */
    CudaBackend *self = malloc(sizeof *self);
    if (!self)
        whim_abort("out of memory");
    *self = (CudaBackend){.device = device,
                          .tracks = {stream},
                          .base = {.status = whim_pinned_alloc(stream, sizeof(Status)),
                                   .stream = stream,
                                   .budget = whim_device_budget(device),
                                   .destroy = destroy,
                                   .allocate = allocate,
                                   .release = release,
                                   .copy = copy,
                                   .zero = zero,
                                   .copy_aside = copy_aside,
                                   .order_tracks = order_tracks,
                                   .run = run,
                                   .sort = sort,
                                   .select = select_marked,
                                   .summarise = summarise,
                                   .gravity = gravity,
                                   .sum_lattice = sum_lattice,
                                   .pull_lattice = pull_lattice,
                                   .begin_phase = begin_phase,
                                   .notify = notify,
                                   .wait = catch_up,
                                   .collect = collect}};
    for (int mark = 0; mark < MOST_MARKS; mark++)
        check(cudaEventCreate(&self->events[mark]), "creating an event");
    (void)snprintf(self->base.name, sizeof self->base.name, "GPU (%s, %d floats a warp)",
                   whim_device_name(device), WARP);
    return &self->base;
}
