/* The upward pass on the device. */
#include "cuda/grid.cuh"
#include "kernel/summarise.h"

/* As an argument the form is in constant memory, where it costs no loads. */
static_assert(sizeof(Scene) + sizeof(PowerForm) < 4096 - 16, "older drivers pass at most 4 KiB");

static __global__ __launch_bounds__(THREADS, BLOCKS_AT_ONCE(3)) void summarise_leaves(BY_VALUE Scene scene,
                                                                                      BY_VALUE PowerForm form)
{
    summarise_leaf(&scene, &form, thread_number());
}

enum { LONGEST_RUN = 256 };

SHARED void push_ready(uint32_t *ready, uint32_t *count, uint32_t fork)
{
    unsigned ballot = __ballot_sync(ALL_LANES, fork != NOWHERE);
    if (fork != NOWHERE)
        ready[*count + lanes_before(ballot)] = fork;
    *count += __popc(ballot);
    __syncwarp();
}

/* A block is one warp. It climbs from a run of leaves, with a stack of the forks that are ready, so that its
 * lanes stay full for as long as they can. */
static __global__ __launch_bounds__(WARP, BLOCKS_AT_ONCE(12)) void climb(BY_VALUE Scene scene,
                                                                         BY_VALUE PowerForm form,
                                                                         uint32_t run)
{
    __shared__ uint32_t ready[LONGEST_RUN];
    uint32_t count = 0, end = LESSER((blockIdx.x + 1) * run, leaf_count(&scene));
    for (uint32_t first = blockIdx.x * run; first < end; first += WARP)
        push_ready(ready, &count,
                   first + threadIdx.x < end ? arrive_from_leaf(&scene, first + threadIdx.x) : NOWHERE);
    while (count > 0) {
        uint32_t taken = LESSER(count, (uint32_t)WARP);
        count -= taken;
        uint32_t fork = threadIdx.x < taken ? ready[count + threadIdx.x] : NOWHERE;
        __syncwarp();
        push_ready(ready, &count, fork != NOWHERE ? finish_fork(&scene, &form, fork) : NOWHERE);
    }
}

void FOR_GRADE(cuda_launch_summarise)(WhimStream *stream, const Scene *scene)
{
    uint32_t leaves = LEAF_ROOM(scene), warps = resident_blocks<climb>(stream, leaves, WARP);
    uint32_t run = LESSER(blocks_for(leaves, warps * WARP) * WARP, (uint32_t)LONGEST_RUN);
    if (TUNE(RUN))
        run = TUNE(RUN);
    launch<summarise_leaves>(stream, "summarise_leaves", blocks_for(leaves), *scene, *scene->power_form);
    launch<climb, WARP>(stream, "climb", blocks_for(leaves, run), *scene, *scene->power_form, run);
}
