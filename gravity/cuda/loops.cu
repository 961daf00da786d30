/* The loops of kernel/table.h on the device. */
#include "cuda/grid.cuh"
#include "cuda/hood.cuh"
#include "kernel/all.h"
#include "sph/density.h"
#include "sph/forces.h"
#include "sph/particles.h"

/* A tally's grid depends on the count alone, so its sums have one order. At eight blocks a processor, an H100
 * runs all at once. */
enum { MOST_TALLY_BLOCKS = 1024 };

/* A field at a time, because two whole tallies would not fit a thread's registers. */
SHARED void merge_lane_above(Tally *tally, int distance)
{
    uint64_t words[sizeof(Tally) / sizeof(uint64_t)];
    memcpy(words, tally, sizeof words);
    UNROLL
    for (uint64_t &word : words)
        word = __shfl_down_sync(ALL_LANES, word, distance);
    Tally other;
    memcpy(&other, words, sizeof words);
    tally_merge(tally, &other);
}

SHARED void store_block_tally(Tally *to, Tally tally)
{
    __shared__ Tally of_warps[WARPS];
    KEEP_ROLLED
    for (int distance = 1; distance < WARP; distance *= 2)
        merge_lane_above(&tally, distance);
    if (lane_number() == 0)
        of_warps[threadIdx.x / WARP] = tally;
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    KEEP_ROLLED
    for (int warp = 1; warp < WARPS; warp++)
        tally_merge(&tally, &of_warps[warp]);
    *to = tally;
}

static __global__ void merge_tallies(Tally *total, const Tally *parts, uint32_t count, bool adds)
{
    Tally tally = adds && threadIdx.x == 0 ? *total : tally_empty();
    for (uint32_t part = threadIdx.x; part < count; part += THREADS)
        tally_merge(&tally, &parts[part]);
    store_block_tally(total, tally);
}

#define DEFINE_EACH(function)                                                      \
    static __global__ void function##_kernel(BY_VALUE Scene scene, uint32_t count) \
    {                                                                              \
        if (scene.loop_begin + thread_number() < count)                            \
            function(&scene, scene.loop_begin + thread_number());                  \
    }

#define DEFINE_TALLY(function)                                                                            \
    static __global__ __launch_bounds__(THREADS, 8) void function##_kernel(BY_VALUE Scene scene,          \
                                                                           uint32_t count, Tally *parts)  \
    {                                                                                                     \
        Tally tally = tally_empty();                                                                      \
        for (uint32_t index = scene.loop_begin + thread_number(); index < count; index += thread_total()) \
            function(&scene, index, &tally);                                                              \
        store_block_tally(&parts[blockIdx.x], tally);                                                     \
    }

#define DEFINE_TEAM(function)                                                                    \
    static __global__ __launch_bounds__(THREADS, 6) void function##_kernel(BY_VALUE Scene scene) \
    {                                                                                            \
        function(&scene, thread_number());                                                       \
    }

#define DEFINE_KERNEL(kind, function, phase) DEFINE_##kind(function)
FOR_EACH_KERNEL(DEFINE_KERNEL)

template <auto kernel>
static void loop_EACH(WhimStream *stream, const char *name, const Scene *scene, uint32_t count)
{
    if (count > 0)
        launch<kernel>(stream, name, blocks_for(count - scene->loop_begin), *scene, count);
}

template <auto kernel>
static void loop_TALLY(WhimStream *stream, const char *name, const Scene *scene, uint32_t count)
{
    uint32_t blocks = LESSER(blocks_for((count - scene->loop_begin) / 2 + 1), (uint32_t)MOST_TALLY_BLOCKS);
    Tally *parts = (Tally *)whim_stream_scratch(stream, blocks * sizeof(Tally));
    launch<kernel>(stream, name, blocks, *scene, count, parts);
    launch<merge_tallies>(stream, "merge_tallies", 1, &scene->status->tally, parts, blocks,
                          scene->loop_begin > 0);
}

template <auto kernel>
static void loop_TEAM(WhimStream *stream, const char *name, const Scene *scene, uint32_t count)
{
    uint32_t spread = LESSER(count, (uint32_t)TEAMS_TO_FILL_GPU) * WARP;
    if (count > 0)
        launch<kernel>(stream, name, blocks_for(GREATER(count, spread)), *scene);
}

#define LAUNCH_CASE(kind, function, phase)                               \
    case KERNEL_##function:                                              \
        loop_##kind<function##_kernel>(stream, #function, scene, count); \
        break;

void cuda_launch_kernel(WhimStream *stream, Kernel kernel, const Scene *scene, uint32_t count)
{
    switch (kernel) {
        FOR_EACH_KERNEL(LAUNCH_CASE)
    case KERNEL_COUNT:
        break;
    }
}

const char *cuda_check_kernels(WhimStream *stream)
{
    cudaFuncAttributes attributes;
    whim_stream_native(stream);
    cudaError_t status = cudaFuncGetAttributes(&attributes, merge_tallies);
    return status == cudaSuccess ? NULL : cudaGetErrorString(status);
}
