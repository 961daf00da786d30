/* The CUDA back end: one stream, on which particles stay from the first step to the last. */
#include "engine/backend.h"
#include "cuda/launch.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_MARKS = 64 };
constexpr size_t ITEMS_PER_STAGE = (size_t)1 << 31;

typedef struct {
    SceneLaunch *summarise;
    PassLaunch *far, *near, *wide;
    SceneLaunch *sum_lattice, *pull_lattice;
} Launches;

#define LAUNCHES(grade, precision)        \
    {cuda_launch_summarise_##grade,       \
     cuda_launch_far_##grade,             \
     cuda_launch_near_##grade,            \
     cuda_launch_wide_##grade,            \
     cuda_launch_lattice_sum_##precision, \
     cuda_launch_lattice_pull_##precision}
static const Launches launches_of[GRADE_COUNT] = {LAUNCHES(standard, single), LAUNCHES(fine, single),
                                                  LAUNCHES(precise, double)};

typedef struct {
    Backend base;
    WhimStream *stream;
    /* Each event opens a phase and closes the one before. */
    cudaEvent_t events[MOST_MARKS];
    Phase phases[MOST_MARKS];
    int marks;
} CudaBackend;

static WhimStream *stream_of(Backend *self)
{
    return ((CudaBackend *)self)->stream;
}

static void check(cudaError_t status, const char *operation)
{
    if (status != cudaSuccess)
        whim_abort("%s failed: %s", operation, cudaGetErrorString(status));
}

static void *allocate(Backend *self, size_t size)
{
    return whim_device_alloc(stream_of(self), size);
}

static void release(Backend *self, void *block)
{
    whim_device_free(stream_of(self), block);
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
    check(cudaEventRecord(self->events[self->marks], whim_stream_native(self->stream)), "marking a phase");
    self->phases[self->marks++] = phase;
}

static void notify(Backend *self, WhimCallback done)
{
    begin_phase(self, PHASE_COUNT);
    whim_stream_notify(stream_of(self), done);
}

static void collect_times(Backend *base, double seconds[PHASE_COUNT])
{
    CudaBackend *self = (CudaBackend *)base;
    for (int mark = 1; mark < self->marks; mark++) {
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, self->events[mark - 1], self->events[mark]),
              "timing a phase");
        seconds[self->phases[mark - 1]] += 1e-3 * milliseconds;
    }
    self->marks = 0;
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

static void select_marked(Backend *self, const Scene *scene)
{
    cuda_launch_select(stream_of(self), scene);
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
    const size_t items_per_cell = BY_GRADE(scene->grade, 64, 128, 400);
    size_t regions = (size_t)walkers_for(scene) * 3 * LISTS;
    return (items_per_cell * CELL_ROOM(scene) + regions * REGION_ITEMS)
           << scene->list_doublings[scene->grade];
}

/* Lists that would be too long are made and used in stages. A pass that adds to the forces cannot be, because
 * it could not start again once a stage had found no room. */
static uint32_t stages_for(const Scene *scene)
{
    size_t items = likely_items(scene);
    size_t stages = scene->adds_forces ? 1 : (items + ITEMS_PER_STAGE - 1) / ITEMS_PER_STAGE;
    if (items / stages / 2 > UINT32_MAX || stages > LEAF_ROOM(scene))
        whim_abort("the interaction lists outgrew the GPU: raise dForceTolerance, lower the softening or use "
                   "more processes");
    return (uint32_t)stages;
}

/* Takes from the room what fits there, and the rest from the stream's scratch. */
static void find_memory(WhimStream *stream, Room *room, const size_t *sizes, void **blocks, int count)
{
    Room scratch = {0};
    for (int part = 0; part < count; part++) {
        blocks[part] = room_take(room, sizes[part]);
        if (!blocks[part])
            scratch.size += WHOLE_LINES(sizes[part]);
    }
    scratch.start = whim_stream_scratch(stream, scratch.size);
    for (int part = 0; part < count; part++)
        if (!blocks[part])
            blocks[part] = room_take(&scratch, sizes[part]);
}

static Pass prepare_pass(WhimStream *stream, const Scene *scene, size_t items)
{
    enum { QUEUED, LISTED, LOCALS, ITEMS, PARTS };
    size_t cells = CELL_ROOM(scene), queue_length = LEAF_ROOM(scene);
    size_t zeroed = sizeof(Counters) + (queue_length + MOST_WALKERS) * sizeof(uint32_t);
    size_t sizes[PARTS] = {[QUEUED] = zeroed + (QUEUES - 1) * queue_length * sizeof(uint32_t),
                           [LISTED] = cells * sizeof(Lists),
                           [LOCALS] = cells * LOCAL_SIZE(scene->grade),
                           [ITEMS] = items * sizeof(uint32_t)};
    void *blocks[PARTS];
    Room room = scene->room;
    find_memory(stream, &room, sizes, blocks, PARTS);
    if ((char *)blocks[ITEMS] + WHOLE_LINES(sizes[ITEMS]) == room.start)
        items = LESSER(items + room.size / sizeof(uint32_t), UINT32_MAX);

    Pass pass = {.counters = blocks[QUEUED],
                 .lists = blocks[LISTED],
                 .locals = blocks[LOCALS],
                 .items = blocks[ITEMS],
                 .item_capacity = (uint32_t)items};
    pass.queues[QUEUE_TASKS] = (uint32_t *)(pass.counters + 1);
    for (int queue = QUEUE_TASKS + 1; queue < QUEUES; queue++)
        pass.queues[queue] = pass.queues[QUEUE_TASKS] + MOST_WALKERS + (size_t)queue * queue_length;
    whim_stream_zero(stream, pass.counters, zeroed);
    return pass;
}

static void run_stage(Backend *self, const Scene *scene, size_t items)
{
    WhimStream *stream = stream_of(self);
    const Launches *launches = &launches_of[scene->grade];
    begin_phase(self, PHASE_WALK);
    Pass pass = prepare_pass(stream, scene, items);
    cuda_launch_walk(stream, scene, &pass);
    begin_phase(self, PHASE_FAR);
    launches->far(stream, scene, &pass);
    begin_phase(self, PHASE_NEAR);
    launches->near(stream, scene, &pass);
    begin_phase(self, PHASE_FAR);
    launches->wide(stream, scene, &pass);
}

static void gravity(Backend *self, const Scene *scene)
{
    uint32_t stages = stages_for(scene), length = (scene->count - 1) / stages + 1;
    Scene staged = *scene;
    for (uint32_t begin = 0; begin < scene->count; begin += length) {
        staged.stage = (IndexRange){begin, begin + length};
        run_stage(self, &staged, LESSER(likely_items(scene) / stages, UINT32_MAX));
    }
}

static void destroy(Backend *base)
{
    CudaBackend *self = (CudaBackend *)base;
    whim_pinned_free(self->stream, base->status);
    whim_stream_destroy(self->stream);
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
    *why_not = cuda_check_kernels(stream);
    if (*why_not) {
        whim_stream_destroy(stream);
        return NULL;
    }
    CudaBackend *self = malloc(sizeof *self);
    if (!self)
        whim_abort("out of memory");
    *self = (CudaBackend){.stream = stream,
                          .base = {.status = whim_pinned_alloc(stream, sizeof(Status)),
                                   .destroy = destroy,
                                   .allocate = allocate,
                                   .release = release,
                                   .copy = copy,
                                   .zero = zero,
                                   .run = run,
                                   .sort = sort,
                                   .select = select_marked,
                                   .summarise = summarise,
                                   .gravity = gravity,
                                   .sum_lattice = sum_lattice,
                                   .pull_lattice = pull_lattice,
                                   .begin_phase = begin_phase,
                                   .notify = notify,
                                   .collect_times = collect_times}};
    for (int mark = 0; mark < MOST_MARKS; mark++)
        check(cudaEventCreate(&self->events[mark]), "creating an event");
    (void)snprintf(self->base.name, sizeof self->base.name, "GPU (%s, %d floats a warp)",
                   whim_device_name(device), WARP);
    return &self->base;
}
