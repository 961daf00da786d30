/* The CUDA back end: one stream, on which particles stay from the first step to the last. */
#include "engine/backend.h"
#include "cuda/launch.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_MARKS = 16 };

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

static void sort(Backend *self, const Scene *scene)
{
    cuda_launch_sort(stream_of(self), scene);
}

/* Room for the lists of usual systems, and for each resident warp's reserve. */
static uint32_t block_capacity(const Scene *scene)
{
    const uint64_t blocks_per_cell = 8, reserves = 1 << 16;
    uint64_t blocks = (blocks_per_cell * scene->cell_count + reserves) << scene->list_doublings;
    if (blocks > UINT32_MAX / 4)
        whim_abort("the interaction lists outgrew the GPU: the softening lengths overlap too many particles");
    return (uint32_t)blocks;
}

static void *carve(char **block, size_t size)
{
    void *part = *block;
    *block += (size + 127) / 128 * 128;
    return part;
}

static void gravity(Backend *self, const Scene *scene)
{
    const size_t padding = sizeof(Counters) + 1024;
    WhimStream *stream = stream_of(self);
    Pass pass = {.block_capacity = block_capacity(scene)};
    size_t cells = scene->cell_count, blocks = (size_t)pass.block_capacity + SPARE_BLOCKS;
    char *block =
        whim_stream_scratch(stream, cells * (sizeof(Chains) + sizeof(Local) + 2 * sizeof(uint32_t)) +
                                        blocks * (WARP + 1) * sizeof(uint32_t) + padding);
    pass.counters = carve(&block, sizeof(Counters));
    pass.walked = carve(&block, cells * sizeof(uint32_t));
    pass.chains = carve(&block, cells * sizeof(Chains));
    whim_stream_zero(stream, pass.counters, (size_t)(block - (char *)pass.counters));
    pass.locals = carve(&block, cells * sizeof(Local));
    pass.leaves = carve(&block, cells * sizeof(uint32_t));
    pass.items = carve(&block, blocks * WARP * sizeof(uint32_t));
    pass.next_block = carve(&block, blocks * sizeof(uint32_t));

    begin_phase(self, PHASE_WALK);
    cuda_launch_walk(stream, scene, &pass);
    begin_phase(self, PHASE_FAR);
    cuda_launch_far(stream, scene, &pass);
    begin_phase(self, PHASE_NEAR);
    cuda_launch_near(stream, scene, &pass);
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
                                   .gravity = gravity,
                                   .begin_phase = begin_phase,
                                   .notify = notify,
                                   .collect_times = collect_times}};
    for (int mark = 0; mark < MOST_MARKS; mark++)
        check(cudaEventCreate(&self->events[mark]), "creating an event");
    (void)snprintf(self->base.name, sizeof self->base.name, "GPU (%s, %d floats a warp)",
                   whim_device_name(device), WARP);
    return &self->base;
}
