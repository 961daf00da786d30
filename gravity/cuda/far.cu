/* Local expansions on the device: from the sources' multipoles, and then down to the leaves. */
#include "cuda/team.cuh"
#include "kernel/request.h"
#include "math/expansion.h"

#include <initializer_list>

/* A warp takes a run of cells, and a team of its lanes shares a target's list. A long list gets the whole
 * warp. */
enum { RUN = 16, LONG_LIST = 160 };
/* The scratch of two warps fits in the shared memory of any card. */
enum { BLOCK = SCRATCH_PER_THREAD > 0 ? 2 * WARP : BLOCKS_AT_ONCE(3) * THREADS, RUNS = BLOCK / WARP };
enum { HUGE_LIST = 768, HEAVY_LIST = 200, LONG_WIDE_LIST = 32 };

/* Takes consecutive cells by falling length of list, so that the teams of a warp finish together. Returns the
 * number of interactions in this lane's cell. */
SHARED uint32_t expand_run(const Scene &scene, const Pass &pass, uint32_t *by_length, uint32_t first,
                           uint32_t end, Scalar *scratch)
{
    uint32_t lane = lane_number(), rank = 0;
    bool wants = lane < RUN && first + lane < end && tier_of(scene, first + lane) != TIER_CROWN &&
                 cell_wants_forces(&scene, first + lane);
    List own = wants ? pass.lists[first + lane].by_verdict[CELL_CELL] : List{0, 0};
    wants &= !is_unwalked(own);
    uint32_t count = __popc(__ballot_sync(ALL_LANES, wants));
    if (count == 0)
        return 0;
    uint32_t length = wants ? own.count + 1 : 0;
    UNROLL
    for (uint32_t other = 0; other < RUN; other++) {
        uint32_t rival = __shfl_sync(ALL_LANES, length, (int)other);
        rank += rival > length || (rival == length && other < lane);
    }
    __syncwarp();
    if (wants)
        by_length[rank] = lane;
    __syncwarp();
    uint32_t long_lists = __popc(__ballot_sync(ALL_LANES, own.count > LONG_LIST));
    for (uint32_t done = 0, team; done < count; done += WARP / team) {
        team = done < long_lists ? WARP : TEAM;
        uint32_t place = done + lane / team, owner = place < count ? by_length[place] : 0;
        List list = {__shfl_sync(ALL_LANES, own.first, (int)owner),
                     __shfl_sync(ALL_LANES, own.count, (int)owner)};
        expand(scene, pass, place < count ? first + owner : NOWHERE, place < count ? list : List{0, 0}, team,
               scratch);
    }
    return own.count;
}

/* A block's warps take neighbouring runs of cells, whose lists name many of the same sources. `next` is
 * NOWHERE while a warp has it. */
SHARED uint32_t take_run(const Pass &pass, uint32_t *next)
{
    uint32_t first = 0;
    if (lane_number() == 0) {
        do
            first = atomicExch(next, NOWHERE);
        while (first == NOWHERE);
        if (first % (RUNS * RUN) == 0)
            first = reserve(&pass.counters->cells_expanded.value, RUNS * RUN);
        atomicExch(next, first + RUN);
    }
    return __shfl_sync(ALL_LANES, first, 0);
}

static __global__ __launch_bounds__(BLOCK, 1) void cell_cell(WhimBlockScratch scratch, BY_VALUE Scene scene,
                                                             BY_VALUE Pass pass)
{
    __shared__ uint32_t by_length[RUNS][RUN], next;
    if (threadIdx.x == 0)
        next = 0;
    __syncthreads();
    uint32_t cells = walk_is_complete(scene) ? LESSER(cell_count(&scene), END_OF_CELLS(&scene)) : 0;
    uint64_t count = 0;
    Scalar *own_scratch = whim_block_scratch<Scalar>(scratch) + threadIdx.x * SCRATCH_PER_THREAD;
    for (uint32_t first; (first = scene.stretch.cells.begin + take_run(pass, &next)) < cells;)
        count += expand_run(scene, pass, by_length[threadIdx.x / WARP], first, cells, own_scratch);
    for (int distance = 1; distance < WARP; distance *= 2)
        count += __shfl_xor_sync(ALL_LANES, count, distance);
    add_count(&scene.status->interactions.cell_cell, count);
}

/* Adds the expansions of the ancestors in its parent's tier straight to a cell's own. That repeats some
 * arithmetic, but no thread waits for another. */
SHARED void inherit(const Scene &scene, const Pass &pass, uint32_t index)
{
    uint32_t above = scene.nodes[index].parent;
    Tier tier = tier_of(scene, above);
    if (tier == TIER_CROWN)
        return;
    const Cell cell = scene.tree.cells[index];
    Local local = *local_of(pass, index);
    do {
        const Local inherited = *local_of(pass, above);
        const Cell ancestor = scene.tree.cells[above];
        above = scene.nodes[above].parent;
        inherit_local(local.terms, &cell, inherited.terms, &ancestor);
    } while (tier_of(scene, above) == tier);
    *local_of(pass, index) = local;
}

/* Runs twice: for the branches, and then for the leaves, which it also queues in the order of the curve. */
static __global__ __launch_bounds__(WARP, BLOCKS_AT_ONCE(12)) void pass_down(BY_VALUE Scene scene,
                                                                             BY_VALUE Pass pass,
                                                                             bool to_branches)
{
    if (!walk_is_complete(scene))
        return;
    uint32_t number = thread_number(), index = NOWHERE;
    if (to_branches && number < pass.counters->added[QUEUE_BRANCHES].value)
        index = pass.queues[QUEUE_BRANCHES][number];
    uint32_t leaf = scene.stretch.leaves.begin + number;
    if (!to_branches && leaf < leaf_count(&scene))
        index = cell_over(&scene, leaf, leaf);
    bool wants = index != NOWHERE && cell_wants_forces(&scene, index);
    if (!to_branches) {
        Lists lists = wants ? pass.lists[index] : Lists{};
        wants &= !is_unwalked(lists.by_verdict[CELL_CELL]);
        uint32_t leaves = lists.by_verdict[PAIRS].count;
        bool huge = leaves > HUGE_LIST, heavy = leaves > HEAVY_LIST;
        enqueue(pass, QUEUE_HUGE_LEAVES, huge, index);
        enqueue(pass, QUEUE_HEAVY_LEAVES, heavy && !huge, index);
        enqueue(pass, QUEUE_LIGHT_LEAVES, wants && !heavy, index);
        uint32_t multipoles = lists.by_verdict[CELL_PARTICLE].count;
        enqueue(pass, QUEUE_LONG_WIDE_LEAVES, multipoles > LONG_WIDE_LIST, index);
        enqueue(pass, QUEUE_SHORT_WIDE_LEAVES, multipoles > 0 && multipoles <= LONG_WIDE_LIST, index);
    }
    if (wants)
        inherit(scene, pass, index);
}

void FOR_GRADE(cuda_launch_far)(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    size_t threads = (size_t)CELL_ROOM(scene) * WARP / RUN;
    constexpr size_t bytes = BLOCK * SCRATCH_PER_THREAD * sizeof(Scalar);
    uint32_t blocks = resident_blocks<cell_cell>(stream, threads, BLOCK, bytes);
    whim_launch_with_scratch(stream, "cell_cell", cell_cell, blocks, BLOCK, bytes, *scene, *pass);
    for (bool to_branches : {true, false})
        launch<pass_down, WARP>(stream, "pass_down", blocks_for(pass_leaves(scene), WARP), *scene, *pass,
                                to_branches);
}
