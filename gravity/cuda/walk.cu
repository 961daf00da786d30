/* The dual tree walk. A warp takes a target cell and judges a source in each lane. Where a list lies depends
 * on timing; what it holds, and in which order, does not. */
#include "cuda/grid.cuh"
#include "kernel/request.h"

#include <cuda/atomic>

enum { STACK = 384, STACK_RESERVE = MOST_LEVELS + 2 * WARP };

using Signal = cuda::atomic_ref<uint32_t, cuda::thread_scope_device>;

/* The blocks that a warp has reserved and not yet used. */
struct Reserve {
    uint32_t next, end;
};

struct Writer {
    Chain chain;
    uint32_t tail;
};

SHARED uint32_t new_block(const Scene &scene, const Pass &pass, Reserve *blocks)
{
    if (blocks->next == blocks->end) {
        blocks->next = reserve_for_warp(&pass.counters->blocks, SPARE_BLOCKS);
        if (blocks->next >= pass.block_capacity) {
            raise_flag(&scene.status->flags, FLAG_LISTS_FULL);
            blocks->next = pass.block_capacity;
        }
        blocks->end = blocks->next + SPARE_BLOCKS;
    }
    return blocks->next++;
}

SHARED void append(const Scene &scene, const Pass &pass, Reserve *blocks, Writer *writer, bool joins,
                   uint32_t item)
{
    unsigned ballot = __ballot_sync(ALL_LANES, joins);
    if (ballot == 0)
        return;
    uint32_t room = -writer->chain.count % WARP, rank = lanes_before(ballot), count = __popc(ballot);
    uint32_t old_tail = writer->tail;
    if (count > room) {
        writer->tail = new_block(scene, pass, blocks);
        if (writer->chain.count == 0)
            writer->chain.head = writer->tail;
        else if (lane_number() == 0)
            pass.next_block[old_tail] = writer->tail;
    }
    if (joins)
        pass.items[(size_t)(rank < room ? old_tail : writer->tail) * WARP +
                   (writer->chain.count + rank) % WARP] = item;
    writer->chain.count += count;
}

/* The stack holds the first children of opened sources. When it is nearly full, taking one at a time lets it
 * grow by at most one for each level of the tree. */
SHARED uint32_t pop_children(const uint32_t *stack, uint32_t *height)
{
    uint32_t taken = *height > STACK - STACK_RESERVE ? 1 : LESSER(*height, (uint32_t)WARP / 2);
    *height -= taken;
    uint32_t pair = lane_number() / 2;
    return pair < taken ? stack[*height + pair] + lane_number() % 2 : NOWHERE;
}

SHARED Verdict judge_cell(const Scene &scene, const Cell &target, float allowance, const Cell &cell)
{
    Source source = source_of(&cell);
    float verdict = judge(&target, allowance, &source, distance2_between(target.centre, cell.centre));
    if (verdict == (float)ASK_PARTICLES)
        verdict = judge_particles(&target, allowance, &source,
                                  nearest_particle2(&target, scene.tree.bodies, cell.centre));
    return (Verdict)(int)verdict;
}

/* The root's candidates are the sources' roots; any other cell's are what its parent left. */
SHARED void walk_cell(const Scene &scene, const Pass &pass, Reserve *blocks, uint32_t *stack, uint32_t index,
                      Chain inherited)
{
    const Cell target = scene.tree.cells[index];
    float allowance = allowance_of(&target, scene.nodes[index].allowance);
    uint32_t roots = index == 0 ? scene.sources.root_count : 0, root = 0, height = 0;
    Writer writers[CHAINS] = {};
    while (height > 0 || inherited.count > 0 || root < roots) {
        uint32_t source;
        if (height >= WARP / 2 || (inherited.count == 0 && root >= roots)) {
            source = pop_children(stack, &height);
        } else if (inherited.count > 0) {
            source = take_block(pass, &inherited);
        } else {
            source = root + lane_number() < roots ? root + lane_number() : NOWHERE;
            root += WARP;
        }
        Verdict verdict = NO_INTERACTION;
        uint32_t link = 0;
        if (source != NOWHERE) {
            const Cell cell = scene.sources.cells[source];
            verdict = judge_cell(scene, target, allowance, cell);
            link = cell.link;
        }
        if (verdict == WRONGLY_PRUNED)
            raise_flag(&scene.status->flags, FLAG_WRONGLY_PRUNED);
        __syncwarp();
        unsigned opens = __ballot_sync(ALL_LANES, verdict == OPEN_SOURCE);
        if (verdict == OPEN_SOURCE)
            stack[height + lanes_before(opens)] = link;
        height += __popc(opens);
        __syncwarp();
        UNROLL
        for (int chain = 0; chain < CHAINS; chain++)
            append(scene, pass, blocks, &writers[chain], verdict == chain, source);
    }
    __syncwarp(); /* so that the release covers every lane's items */
    if (lane_number() == 0) {
        Chains chains;
        UNROLL
        for (int chain = 0; chain < CHAINS; chain++)
            chains.by_verdict[chain] = writers[chain].chain;
        pass.chains[index] = chains;
        if (is_leaf(&target)) {
            pass.walked[index] = 1;
            pass.leaves[reserve(&pass.counters->leaves, 1)] = index;
        } else {
            Signal(pass.walked[index]).store(1, cuda::memory_order_release);
        }
    }
}

SHARED Chain await_parent(const Scene &scene, const Pass &pass, uint32_t parent)
{
    Signal walked(pass.walked[parent]);
    while (!walked.load(cuda::memory_order_relaxed))
        __nanosleep(100);
    walked.load(cuda::memory_order_acquire);
    /* After an overflow the lists are not to be trusted. */
    bool full = __any_sync(ALL_LANES, lists_are_full(scene));
    return full ? Chain{0, 0} : pass.chains[parent].by_verdict[SPLIT_TARGET];
}

/* Running warps take pairs of siblings in the order of their numbers. A parent comes before its children, so
 * whoever waits for one waits for a warp that is at work. */
static __global__ __launch_bounds__(THREADS, 8) void walk(BY_VALUE Scene scene, BY_VALUE Pass pass)
{
    __shared__ uint32_t stacks[WARPS][STACK];
    Reserve blocks = {0, 0};
    for (uint32_t second;
         (second = 2 * reserve_for_warp(&pass.counters->next_siblings, 1)) < scene.cell_count;) {
        uint32_t own = second - lane_number();
        unsigned wanting =
            __ballot_sync(ALL_LANES, lane_number() <= LESSER(second, 1U) && cell_wants_forces(&scene, own));
        Chain inherited = {0, 0};
        if (wanting && second > 0)
            inherited = await_parent(scene, pass, scene.nodes[second].parent);
        for (; wanting; wanting &= wanting - 1)
            walk_cell(scene, pass, &blocks, stacks[threadIdx.x / WARP], second - (__ffs(wanting) - 1),
                      inherited);
    }
}

void cuda_launch_walk(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    launch<walk>(stream, "walk", resident_blocks<walk>(stream, (size_t)scene->cell_count * WARP / 2), *scene,
                 *pass);
}
