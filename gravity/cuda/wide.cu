/* Multipoles that act on each particle of a leaf much wider than their cells. Few leaves have any, but those
 * may have thousands, so a block takes a leaf: each thread has one particle and a slice of the list. */
#include "cuda/grid.cuh"
#include "kernel/request.h"
#include "math/expansion.h"

SHARED Pull pull_of_slice(const Scene &scene, const Pass &pass, List list, uint32_t slice, uint32_t slices,
                          const Body &body)
{
    Pull pull = pull_none();
    uint32_t ahead = slice < list.count ? pass.items[list.first + slice] : 0;
    for (uint32_t item = slice; item < list.count; item += slices) {
        const Moments moments = *moments_in(&scene.sources, ahead);
        const Cell source = scene.sources.cells[ahead];
        if (item + slices < list.count)
            ahead = pass.items[list.first + item + slices];
        Scalar offset[3];
        offset_between(source.centre, body.position, offset);
        add_multipole_pull(&pull, offset, &moments, source.radius);
    }
    return pull;
}

/* Returns the number of interactions. */
SHARED uint64_t pull_on_wide_leaf(const Scene &scene, const Pass &pass, uint32_t index)
{
    __shared__ uint32_t particles[WARP];
    __shared__ Pull pulls[THREADS];
    const Cell *leaf = &scene.tree.cells[index];
    List list = pass.lists[index].by_verdict[CELL_PARTICLE];
    uint32_t own = leaf->link + lane_number();
    bool active = lane_number() < leaf->count && is_active_now(&scene, own);
    unsigned ballot = __ballot_sync(ALL_LANES, active);
    uint32_t count = __popc(ballot), rank = lanes_before(ballot), slices = THREADS / count;
    bool leads = active && threadIdx.x < WARP;
    if (leads)
        particles[rank] = own;
    __syncthreads();
    if (threadIdx.x < slices * count)
        pulls[threadIdx.x] = pull_of_slice(scene, pass, list, threadIdx.x / count, slices,
                                           scene.now.bodies[particles[threadIdx.x % count]]);
    __syncthreads();
    if (leads && is_requested(&scene, own, own)) {
        Pull total = pull_of_parts(&pulls[rank], slices, count);
        store_force(&scene, own, total.along, total.depth, true);
    }
    return (uint64_t)list.count * count;
}

static __global__ __launch_bounds__(THREADS, BLOCKS_AT_ONCE(4)) void cell_particle(BY_VALUE Scene scene,
                                                                                   BY_VALUE Pass pass)
{
    uint64_t count = 0;
    for (uint32_t place = blockIdx.x; place < pass.counters->added[QUEUE_WIDE_LEAVES].value;
         place += gridDim.x)
        count += pull_on_wide_leaf(scene, pass, pass.queues[QUEUE_WIDE_LEAVES][place]);
    if (threadIdx.x < WARP)
        add_count(&scene.status->interactions.cell_particle, count);
}

void FOR_GRADE(cuda_launch_wide)(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    /* More blocks than run at once, so that the device evens out their uneven work. */
    uint32_t blocks = 8 * resident_blocks<cell_particle>(stream, (size_t)LEAF_ROOM(scene) * THREADS / 16);
    launch<cell_particle>(stream, "cell_particle", blocks, *scene, *pass);
}
