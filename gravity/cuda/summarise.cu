/* The upward pass on the device. */
#include "cuda/grid.cuh"
#include "kernel/summarise.h"

/* As an argument the form is in constant memory, where it costs no loads. */
static __global__ __launch_bounds__(THREADS, BLOCKS_AT_ONCE(3)) void summarise_leaves(BY_VALUE Scene scene,
                                                                                      BY_VALUE PowerForm form)
{
    uint32_t leaf = scene.stretch.leaves.begin + thread_number();
    if (leaf < END_OF_LEAVES(&scene))
        summarise_leaf(&scene, &form, leaf);
}

enum { LONGEST_RUN = 8 * THREADS };

/* A block climbs from a run of leaves, with a stack of the forks that are ready, so that its first warps stay
 * full while the others fall idle. */
static __global__ __launch_bounds__(THREADS, BLOCKS_AT_ONCE(3)) void climb(BY_VALUE Scene scene,
                                                                           BY_VALUE PowerForm form,
                                                                           uint32_t run)
{
    __shared__ uint32_t ready[LONGEST_RUN], height;
    auto push = [&](uint32_t fork) {
        if (fork != NOWHERE)
            ready[reserve(&height, 1)] = fork;
    };
    if (threadIdx.x == 0)
        height = 0;
    __syncthreads();
    uint32_t end = LESSER((blockIdx.x + 1) * run, leaf_count(&scene));
    for (uint32_t leaf = blockIdx.x * run + threadIdx.x; leaf < end; leaf += THREADS)
        push(arrive_from_leaf(&scene, leaf));
    for (;;) {
        __syncthreads();
        uint32_t count = height, left = count - LESSER(count, (uint32_t)THREADS);
        if (count == 0)
            return;
        uint32_t fork = left + threadIdx.x < count ? ready[left + threadIdx.x] : NOWHERE;
        __syncthreads();
        if (threadIdx.x == 0)
            height = left;
        __syncthreads();
        if (fork != NOWHERE)
            push(finish_fork(&scene, &form, fork));
    }
}

void FOR_GRADE(cuda_launch_summarise)(WhimStream *stream, const Scene *scene)
{
    uint32_t leaves = LEAF_ROOM(scene), blocks = resident_blocks<climb>(stream, leaves);
    uint32_t run = LESSER(blocks_for(leaves, GREATER(blocks, 1U)), (uint32_t)LONGEST_RUN);
    launch<summarise_leaves>(stream, "summarise_leaves",
                             blocks_for(END_OF_LEAVES(scene) - scene->stretch.leaves.begin), *scene,
                             *scene->power_form);
    if (!IS_STREAMED(scene) || scene->stretch.particles.end == scene->count)
        launch<climb>(stream, "climb", blocks_for(leaves, run), *scene, *scene->power_form, run);
}
