/* The dual tree walk. A warp takes two sibling targets, which share their candidates, and judges a source for
 * both in each lane. The trunk is spread over the warps as parents finish; then each warp takes whole
 * branches, depth first, so that the same sources come again while they are in its cache. Where a list lies
 * depends on timing; what it holds, and in which order, does not. */
#include "cuda/lists.cuh"

#include <cuda/atomic>

enum { STACK = 384, STACK_RESERVE = MOST_LEVELS + 2 * WARP };

/* Two siblings, named by the second. A root that is a leaf is a second without a first. */
struct Task {
    uint32_t second;
    List candidates; /* if `from_roots`, the numbers of the sources' roots themselves */
    bool from_roots;
};

struct Targets {
    Cell cell[SIBLINGS];
    float allowance[SIBLINGS];
    uint32_t
        live; /* a bit for each that is walked; requests have no say, so that they cannot change a list */
};

SHARED Task task_for(const Scene &scene, const Pass &pass, uint32_t second)
{
    uint32_t parent = scene.nodes[second].parent;
    if (tier_of(scene, parent) == TIER_CROWN)
        return {second, {0, scene.sources.root_count}, true};
    return {second, pass.lists[parent].by_verdict[SPLIT_TARGET], false};
}

SHARED Targets targets_of(const Scene &scene, uint32_t second)
{
    Targets targets = {};
    UNROLL
    for (uint32_t sibling = 0; sibling < SIBLINGS; sibling++) {
        bool exists = second + sibling > 0;
        uint32_t index = exists ? second + sibling - 1 : 0;
        const Cell &cell = targets.cell[sibling] = scene.tree.cells[index];
        float allowance = scene.nodes[index].allowance;
        targets.allowance[sibling] = allowance_of(&cell, allowance);
        targets.live |= (uint32_t)(exists && allowance != NOTHING_ACTIVE && !is_in_crown(&cell, index))
                        << sibling;
    }
    return targets;
}

template <Grade grade>
SHARED Verdict judge_cell(const Scene &scene, const Cell &target, float allowance, const Cell &cell)
{
    Source source = source_of(&cell);
    float verdict = judge(grade, &target, allowance, &source, distance2_between(target.centre, cell.centre));
    if (verdict == (float)ASK_PARTICLES) {
        verdict = judge_particles(grade, &target, allowance, &source,
                                  nearest_particle2(&target, scene.tree.bodies, cell.centre));
        if (verdict == (float)WRONGLY_PRUNED)
            raise_flag(&scene.status->flags, FLAG_WRONGLY_PRUNED);
    }
    return (Verdict)(int)verdict;
}

/* The stack holds the first children of opened sources, above a bit for each target that opened them.
 * Candidates fill the lanes that it leaves. When it is nearly full, taking one at a time lets it grow by at
 * most one for each level of the tree. Returns this lane's list. */
template <Grade grade>
SHARED List walk_siblings(const Scene &scene, const Pass &pass, Writer *writer, uint32_t *stack, Task task)
{
    const Targets targets = targets_of(scene, task.second);
    List &candidates = task.candidates;
    for (uint32_t height = 0; (height > 0 || candidates.count > 0) && make_room(scene, pass, writer);) {
        bool crowded = height > STACK - STACK_RESERVE;
        uint32_t popped = crowded ? 1 : LESSER(height, (uint32_t)WARP / 2);
        uint32_t fresh = crowded ? 0 : LESSER(candidates.count, WARP - 2 * popped);
        uint32_t source = 0, askers = 0, place = lane_number() - 2 * popped;
        height -= popped;
        if (lane_number() < 2 * popped) {
            uint32_t entry = stack[height + lane_number() / 2];
            source = (entry >> SIBLINGS) + lane_number() % 2;
            askers = entry % (1 << SIBLINGS);
        } else if (place < fresh) {
            source = task.from_roots ? candidates.first + place : pass.items[candidates.first + place];
            askers = targets.live;
        }
        candidates = {candidates.first + fresh, candidates.count - fresh};

        const Cell cell = scene.sources.cells[source];
        uint32_t openers = 0;
        UNROLL
        for (uint32_t sibling = 0; sibling < SIBLINGS; sibling++) {
            Verdict verdict = askers >> sibling & 1 ? judge_cell<grade>(scene, targets.cell[sibling],
                                                                        targets.allowance[sibling], cell)
                                                    : NO_INTERACTION;
            openers |= (uint32_t)(verdict == OPEN_SOURCE) << sibling;
            append(pass, writer, sibling, verdict, source);
        }
        __syncwarp();
        unsigned opens = __ballot_sync(ALL_LANES, openers != 0);
        if (openers != 0)
            stack[height + lanes_before(opens)] = cell.link << SIBLINGS | openers;
        height += __popc(opens);
        __syncwarp();
    }
    List list = end_list(writer);
    uint32_t sibling = lane_number() / LISTS;
    if (targets.live >> sibling & 1)
        pass.lists[task.second + sibling - 1].by_verdict[lane_number() % LISTS] = list;
    __syncwarp();
    return list;
}

/* In the lane that has a walked cell's candidates, and if its children want forces: the second of those.
 * Otherwise 0. */
SHARED uint32_t children_to_walk(const Scene &scene, uint32_t second, Tier *tier)
{
    uint32_t index = second + lane_number() / LISTS - 1;
    if (lane_number() >= WRITERS || lane_number() % LISTS != SPLIT_TARGET || second == 0)
        return 0;
    *tier = tier_of(scene, index);
    const Cell *cell = &scene.tree.cells[index];
    return *tier != TIER_CROWN && !is_leaf(cell) && cell_wants_forces(&scene, index) ? cell->link + 1 : 0;
}

/* Queues the crown's children that are not in it themselves. */
static __global__ void find_seeds(BY_VALUE Scene scene, BY_VALUE Pass pass)
{
    uint32_t second = 2 * thread_number();
    bool seeds = second < cell_count(&scene) && tier_of(scene, scene.nodes[second].parent) == TIER_CROWN;
    auto is_walked = [&](uint32_t cell) {
        return tier_of(scene, cell) != TIER_CROWN && cell_wants_forces(&scene, cell);
    };
    seeds = seeds && (is_walked(second) || is_walked(second - 1));
    enqueue(pass, QUEUE_TRUNK, seeds && second > 0, second);
    enqueue(pass, QUEUE_BRANCHES, seeds && second == 0, second);
}

using Signal = cuda::atomic_ref<uint32_t, cuda::thread_scope_device>;

/* Whoever waits, waits for a warp that is at work. */
SHARED uint32_t await_trunk_task(const Pass &pass)
{
    Signal slot(pass.queues[QUEUE_TRUNK][reserve_for_warp(&pass.counters->taken[QUEUE_TRUNK].value, 1)]);
    while (slot.load(cuda::memory_order_relaxed) == 0)
        __nanosleep(400);
    uint32_t second = slot.load(cuda::memory_order_acquire);
    __syncwarp();
    return second;
}

/* A task counts as walked only after it has added its successors, so the two counts meet only at the end.
 * Whoever sees that sends every warp home. */
SHARED void hand_on(const Pass &pass, uint32_t children, Tier tier)
{
    uint32_t *added = &pass.counters->added[QUEUE_TRUNK].value, end = 0;
    if (children > 0 && tier == TIER_TRUNK)
        Signal(pass.queues[QUEUE_TRUNK][reserve(added, 1)]).store(children, cuda::memory_order_release);
    enqueue(pass, QUEUE_BRANCHES, children > 0 && tier == TIER_BRANCH, children);
    __syncwarp();
    if (lane_number() == 0) {
        uint32_t walked = 1 + Signal(pass.counters->walked.value).fetch_add(1, cuda::memory_order_acq_rel);
        end = walked == Signal(*added).load(cuda::memory_order_relaxed) ? walked : 0;
    }
    end = __shfl_sync(ALL_LANES, end, 0);
    for (uint32_t warp = lane_number(); end > 0 && warp < thread_total() / WARP; warp += WARP)
        Signal(pass.queues[QUEUE_TRUNK][end + warp]).store(NOWHERE, cuda::memory_order_relaxed);
}

template <Grade grade>
static __global__ __launch_bounds__(THREADS, 5) void walk_trunk(BY_VALUE Scene scene, BY_VALUE Pass pass)
{
    __shared__ uint32_t stacks[WARPS][STACK];
    if (Signal(pass.counters->added[QUEUE_TRUNK].value).load(cuda::memory_order_relaxed) == 0)
        return;
    Writer writer = {};
    for (uint32_t second; (second = await_trunk_task(pass)) != NOWHERE;) {
        Tier tier = TIER_CROWN;
        uint32_t children = children_to_walk(scene, second, &tier);
        walk_siblings<grade>(scene, pass, &writer, stacks[threadIdx.x / WARP], task_for(scene, pass, second));
        hand_on(pass, children, tier);
    }
}

/* The parents of the pending tasks do not overlap, and each holds more than a leaf. */
template <Grade grade>
SHARED void walk_branch(const Scene &scene, const Pass &pass, Writer *writer, uint32_t *stack, Task *pending,
                        Task task)
{
    for (uint32_t waiting = 0;; task = pending[--waiting]) {
        Tier tier;
        uint32_t children = children_to_walk(scene, task.second, &tier);
        List candidates = walk_siblings<grade>(scene, pass, writer, stack, task);
        unsigned ballot = __ballot_sync(ALL_LANES, children > 0);
        if (children > 0)
            pending[waiting + lanes_before(ballot)] = {children, candidates, false};
        waiting += __popc(ballot);
        __syncwarp();
        if (waiting == 0)
            return;
    }
}

template <Grade grade, int at_once>
static __global__ __launch_bounds__(THREADS, at_once) void walk_branches(BY_VALUE Scene scene,
                                                                         BY_VALUE Pass pass)
{
    __shared__ uint32_t stacks[WARPS][STACK];
    __shared__ Task pending[WARPS][BRANCH_CAPACITY / LEAF_CAPACITY];
    Writer writer = {};
    for (uint32_t second; (second = dequeue(pass, QUEUE_BRANCHES)) != NOWHERE;) {
        const Writer before = writer;
        walk_branch<grade>(scene, pass, &writer, stacks[threadIdx.x / WARP], pending[threadIdx.x / WARP],
                           task_for(scene, pass, second));
        forget_candidates(&writer, before);
    }
}

template <auto kernel>
static void launch_walkers(WhimStream *stream, const char *name, size_t warps, const Scene *scene,
                           const Pass *pass)
{
    launch<kernel>(stream, name, resident_blocks<kernel>(stream, LESSER(warps, (size_t)MOST_WALKERS) * WARP),
                   *scene, *pass);
}

template <Grade grade> static void launch_walk(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    size_t branches = scene->count / (BRANCH_CAPACITY / 2) + 1;
    launch<find_seeds>(stream, "find_seeds", blocks_for(LEAF_ROOM(scene)), *scene, *pass);
    launch_walkers<walk_trunk<grade>>(stream, "walk_trunk", branches / 2, scene, pass);
    if (TUNE(WALK) == 1)
        launch_walkers<walk_branches<GRADE_STANDARD, 6>>(stream, "walk_branches", branches, scene, pass);
    else if (TUNE(WALK) == 2)
        launch_walkers<walk_branches<GRADE_STANDARD, 7>>(stream, "walk_branches", branches, scene, pass);
    else
        launch_walkers<walk_branches<grade, 5>>(stream, "walk_branches", branches, scene, pass);
}

void cuda_launch_walk(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    (scene->grade == GRADE_PRECISE ? launch_walk<GRADE_PRECISE> : launch_walk<GRADE_STANDARD>)(stream, scene,
                                                                                               pass);
}
