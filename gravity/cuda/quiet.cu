/* The local expansions of quiet branches (see UNWALKED), applied straight to their particles. A warp takes a
 * run of leaves, because those are what a stage or a stretch is made of. */
#include "cuda/grid.cuh"
#include "math/expansion.h"

constexpr int RUN = 16;

SHARED uint32_t branch_above(const Scene &scene, uint32_t cell)
{
    while (tier_of(scene, scene.nodes[cell].parent) == TIER_BRANCH)
        cell = scene.nodes[cell].parent;
    return cell;
}

SHARED void pull_on_range(const Scene &scene, const Pass &pass, Local *local, uint32_t branch,
                          IndexRange range)
{
    const Cell cell = load_whole(&scene.tree.cells[branch]);
    __syncwarp();
    for (uint32_t term = lane_number(); term < TERMS; term += WARP)
        local->terms[term] = local_of(pass, branch)->terms[term];
    __syncwarp();
    KEEP_ROLLED
    for (uint32_t index = range.begin + lane_number(); index < range.end; index += WARP) {
        if (!is_active_now(&scene, index) || !is_requested(&scene, index, index))
            continue;
        const Body body = load_whole(&scene.now.bodies[index]);
        Scalar offset[3];
        offset_between(cell.centre, body.position, offset);
        Pull pull = pull_none();
        add_local_pull(&pull, offset, local->terms, cell.radius);
        store_force(&scene, index, pull.along, pull.depth, true);
    }
}

static __global__ __launch_bounds__(THREADS, BLOCKS_AT_ONCE(6)) void pull_on_quiet(BY_VALUE Scene scene,
                                                                                   BY_VALUE Pass pass)
{
    __shared__ Local locals[WARPS];
    if (!walk_is_complete(scene))
        return;
    uint32_t leaf = scene.stretch.leaves.begin + thread_number() / WARP * RUN + lane_number();
    bool exists = lane_number() < RUN && leaf < LESSER(leaf_count(&scene), END_OF_LEAVES(&scene));
    uint32_t cell = exists ? cell_over(&scene, leaf, leaf) : 0, branch = NOWHERE;
    IndexRange own = {};
    if (exists && cell_wants_forces(&scene, cell) && is_unwalked(pass.lists[cell].by_verdict[CELL_CELL])) {
        const Cell *found = &scene.tree.cells[cell];
        own = {found->link, found->link + found->count};
        expect_to_read(&scene.now.bodies[own.begin], &scene.now.bodies[own.end]);
        expect_to_read(&scene.now.forces[own.begin], &scene.now.forces[own.end]);
        branch = branch_above(scene, cell);
    }
    for (unsigned waiting = __ballot_sync(ALL_LANES, branch != NOWHERE); waiting;) {
        int first = __ffs((int)waiting) - 1;
        uint32_t shared = __shfl_sync(ALL_LANES, branch, first);
        unsigned within = __ballot_sync(ALL_LANES, branch == shared);
        int last = 63 - leading_zeros(within);
        IndexRange range = {__shfl_sync(ALL_LANES, own.begin, first), __shfl_sync(ALL_LANES, own.end, last)};
        pull_on_range(scene, pass, &locals[threadIdx.x / WARP], shared, range);
        waiting &= ~within;
    }
}

void FOR_GRADE(cuda_launch_quiet)(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    size_t runs = blocks_for(pass_leaves(scene), RUN);
    launch<pull_on_quiet>(stream, "pull_on_quiet", blocks_for(runs * WARP), *scene, *pass);
}
