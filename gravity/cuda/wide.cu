/* Multipoles that act on each particle of a leaf much wider than their cells. A block takes a leaf, and each
 * thread has one particle and a slice of the list. Most lists are short, but a few hold thousands. */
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
template <int BLOCK> SHARED uint64_t pull_on_wide_leaf(const Scene &scene, const Pass &pass, uint32_t index)
{
    __shared__ uint32_t particles[WARP];
    __shared__ Pull pulls[BLOCK];
    const Cell *leaf = &scene.tree.cells[index];
    List list = pass.lists[index].by_verdict[CELL_PARTICLE];
    uint32_t own = leaf->link + lane_number();
    bool active = lane_number() < leaf->count && is_active_now(&scene, own);
    unsigned ballot = __ballot_sync(ALL_LANES, active);
    uint32_t count = __popc(ballot), rank = lanes_before(ballot), slices = BLOCK / count;
    bool leads = active && threadIdx.x < WARP;
    if (leads)
        particles[rank] = own;
    __syncthreads();
    if (threadIdx.x < slices * count)
        pulls[threadIdx.x] = pull_of_slice(scene, pass, list, threadIdx.x / count, slices,
                                           scene.now.bodies[particles[threadIdx.x % count]]);
    __syncthreads();
    if (leads && is_requested(&scene, own, own)) {
        Pull total = pull_none();
        add_parts(&total, &pulls[rank], slices, count);
        store_force(&scene, own, total.along, total.depth, true);
    }
    return (uint64_t)list.count * count;
}

template <int BLOCK>
static __global__
__launch_bounds__(BLOCK, BLOCKS_AT_ONCE(512 / BLOCK)) void cell_particle(BY_VALUE Scene scene,
                                                                         BY_VALUE Pass pass, Queue queue)
{
    uint64_t count = 0;
    for (uint32_t place = blockIdx.x; place < pass.counters->added[queue].value; place += gridDim.x)
        count += pull_on_wide_leaf<BLOCK>(scene, pass, pass.queues[queue][place]);
    if (threadIdx.x < WARP)
        add_count(&scene.status->interactions.cell_particle, count);
}

template <int BLOCK>
static void launch_for_queue(WhimStream *stream, const Scene *scene, const Pass *pass, Queue queue)
{
    /* More blocks than run at once, so that the device evens out their uneven work. */
    uint32_t blocks =
        4 * resident_blocks<cell_particle<BLOCK>>(stream, (size_t)LEAF_ROOM(scene) * WARP / 4, BLOCK);
    launch<cell_particle<BLOCK>, BLOCK>(stream, "cell_particle", blocks, *scene, *pass, queue);
}

void FOR_GRADE(cuda_launch_wide)(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    launch_for_queue<2 * THREADS>(stream, scene, pass, QUEUE_LONG_WIDE_LEAVES);
    launch_for_queue<WARP>(stream, scene, pass, QUEUE_SHORT_WIDE_LEAVES);
}
