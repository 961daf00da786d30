/* The dual tree walk. A warp takes two sibling targets, which share their candidates, and judges a source for
 * both in each lane. It goes on with their children, depth first, so that the same sources come again while
 * they are in its cache. In the trunk it leaves the smaller sibling's children to another warp. Where a list
 * lies depends on timing; what it holds, and in which order, does not. */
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

/* Few lanes ask, so the whole warp measures for each of them, a particle to a lane. */
SHARED float nearest_for_askers(const Scene &scene, const Cell &leaf, const Cell &cell, unsigned askers)
{
    const Body body = scene.tree.bodies[leaf.link + LESSER(lane_number(), leaf.count - 1)];
    float nearest2 = 0;
    for (; askers; askers &= askers - 1) {
        int asker = __ffs((int)askers) - 1;
        double centre[3];
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            centre[axis] = __shfl_sync(ALL_LANES, cell.centre[axis], asker);
        float least2 = least_of_lanes(distance2_between(body.position, centre));
        nearest2 = lane_number() == asker ? least2 : nearest2;
    }
    return nearest2;
}

template <Grade grade>
SHARED void judge_for_both(const Scene &scene, const Targets &targets, const Cell &cell, uint32_t askers,
                           Verdict verdicts[SIBLINGS])
{
    Source source = source_of(&cell);
    UNROLL
    for (uint32_t sibling = 0; sibling < SIBLINGS; sibling++) {
        const Cell *target = &targets.cell[sibling];
        float verdict = judge(grade, target, targets.allowance[sibling], &source,
                              distance2_between(target->centre, cell.centre));
        verdicts[sibling] = askers >> sibling & 1 ? (Verdict)(int)verdict : NO_INTERACTION;
    }
    if (!__any_sync(ALL_LANES, verdicts[0] == ASK_PARTICLES || verdicts[1] == ASK_PARTICLES))
        return;
    UNROLL
    for (uint32_t sibling = 0; sibling < SIBLINGS; sibling++) {
        const Cell *leaf = &targets.cell[sibling];
        unsigned asking = __ballot_sync(ALL_LANES, verdicts[sibling] == ASK_PARTICLES);
        if (asking == 0)
            continue;
        float verdict = judge_particles(grade, leaf, targets.allowance[sibling], &source,
                                        nearest_for_askers(scene, *leaf, cell, asking));
        if (verdicts[sibling] == ASK_PARTICLES)
            verdicts[sibling] = (Verdict)(int)verdict;
        if (verdicts[sibling] == WRONGLY_PRUNED)
            raise_flag(&scene.status->flags, FLAG_WRONGLY_PRUNED);
    }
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

        const Cell cell = load_whole(&scene.sources.cells[source]);
        Verdict verdicts[SIBLINGS];
        judge_for_both<grade>(scene, targets, cell, askers, verdicts);
        uint32_t openers = 0;
        UNROLL
        for (uint32_t sibling = 0; sibling < SIBLINGS; sibling++) {
            openers |= (uint32_t)(verdicts[sibling] == OPEN_SOURCE) << sibling;
            append(pass, writer, sibling, verdicts[sibling], source);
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

/* What follows from one of two walked siblings. The lane that writes its candidates has it. */
struct Offspring {
    uint32_t second; /* 0 if there are no children that want forces */
    uint32_t count;  /* of the parent's particles */
};

SHARED Offspring offspring_of(const Scene &scene, uint32_t second)
{
    uint32_t index = second + lane_number() / LISTS - 1;
    if (lane_number() >= WRITERS || lane_number() % LISTS != SPLIT_TARGET || second == 0)
        return {};
    const Cell *cell = &scene.tree.cells[index];
    bool goes_on = !is_in_crown(cell, index) && !is_leaf(cell) && cell_wants_forces(&scene, index);
    return goes_on ? Offspring{cell->link + 1, cell->count} : Offspring{};
}

/* Queues the crown's children that are not in it themselves. A slot holds one more than its task's second. */
static __global__ void find_seeds(BY_VALUE Scene scene, BY_VALUE Pass pass)
{
    uint32_t second = scene.stretch.cells.begin + 2 * thread_number();
    for (uint32_t cell = second; scene.adds_forces && cell < LESSER(second + 2, END_OF_CELLS(&scene)); cell++)
        pass.lists[cell] = UNWALKED;
    auto is_walked = [&](uint32_t cell) {
        return tier_of(scene, cell) != TIER_CROWN && cell_wants_forces(&scene, cell);
    };
    bool seeds = second < cell_count(&scene) && tier_of(scene, scene.nodes[second].parent) == TIER_CROWN &&
                 (is_walked(second) || is_walked(second - 1));
    enqueue(pass, QUEUE_TASKS, seeds, second + 1);
}

using Signal = cuda::atomic_ref<uint32_t, cuda::thread_scope_device>;

/* Whoever waits, waits for a warp that is at work. */
SHARED uint32_t await_task(const Pass &pass)
{
    Signal slot(pass.queues[QUEUE_TASKS][reserve_for_warp(&pass.counters->taken[QUEUE_TASKS].value, 1)]);
    while (slot.load(cuda::memory_order_relaxed) == 0)
        __nanosleep(400);
    uint32_t content = slot.load(cuda::memory_order_acquire);
    __syncwarp();
    return content;
}

/* A task counts as done only after it has added its successors, so the two counts meet only at the end.
 * Whoever sees that sends every warp home. */
SHARED void count_as_done(const Pass &pass)
{
    uint32_t end = 0;
    __syncwarp();
    if (lane_number() == 0) {
        uint32_t done = 1 + Signal(pass.counters->tasks_done.value).fetch_add(1, cuda::memory_order_acq_rel);
        end = done == Signal(pass.counters->added[QUEUE_TASKS].value).load(cuda::memory_order_relaxed) ? done
                                                                                                       : 0;
    }
    end = __shfl_sync(ALL_LANES, end, 0);
    for (uint32_t warp = lane_number(); end > 0 && warp < thread_total() / WARP; warp += WARP)
        Signal(pass.queues[QUEUE_TASKS][end + warp]).store(NOWHERE, cuda::memory_order_relaxed);
}

/* Follows the trunk down to one branch, and walks all of that. The parents of the pending tasks do not
 * overlap, and each holds more than a leaf. */
template <Grade grade>
SHARED void walk_from(const Scene &scene, const Pass &pass, Writer *writer, uint32_t *stack, Task *pending,
                      uint32_t second)
{
    bool in_branch = tier_of(scene, scene.nodes[second].parent) == TIER_BRANCH;
    Writer before_branch = *writer;
    Task task = task_for(scene, pass, second);
    for (uint32_t waiting = 0;; task = pending[--waiting]) {
        Offspring offspring = offspring_of(scene, task.second);
        List candidates = walk_siblings<grade>(scene, pass, writer, stack, task);
        bool keeps = offspring.second > 0;
        if (!in_branch) {
            bool is_branch = keeps && offspring.count <= BRANCH_CAPACITY;
            enqueue(pass, QUEUE_BRANCHES, is_branch, task.second + lane_number() / LISTS - 1);
            keeps &= !(is_branch && candidates.count == 0 && scene.adds_forces); /* see UNWALKED */
            uint32_t rival = __shfl_xor_sync(ALL_LANES, keeps ? offspring.count : 0, LISTS);
            if (keeps && (offspring.count < rival || (offspring.count == rival && lane_number() < LISTS))) {
                uint32_t slot = reserve(&pass.counters->added[QUEUE_TASKS].value, 1);
                Signal(pass.queues[QUEUE_TASKS][slot])
                    .store(offspring.second + 1, cuda::memory_order_release);
                keeps = false;
            }
            in_branch = __any_sync(ALL_LANES, keeps && offspring.count <= BRANCH_CAPACITY);
            before_branch = *writer;
        }
        unsigned ballot = __ballot_sync(ALL_LANES, keeps);
        if (keeps)
            pending[waiting + lanes_before(ballot)] = {offspring.second, candidates, false};
        waiting += __popc(ballot);
        __syncwarp();
        if (waiting == 0)
            break;
    }
    if (in_branch)
        forget_candidates(writer, before_branch);
}

template <Grade grade>
static __global__ __launch_bounds__(THREADS, 6) void walk(BY_VALUE Scene scene, BY_VALUE Pass pass)
{
    __shared__ uint32_t stacks[WARPS][STACK];
    __shared__ Task pending[WARPS][BRANCH_CAPACITY / LEAF_CAPACITY];
    if (Signal(pass.counters->added[QUEUE_TASKS].value).load(cuda::memory_order_relaxed) == 0)
        return;
    Writer writer = {};
    for (uint32_t content; (content = await_task(pass)) != NOWHERE;) {
        walk_from<grade>(scene, pass, &writer, stacks[threadIdx.x / WARP], pending[threadIdx.x / WARP],
                         content - 1);
        count_as_done(pass);
    }
}

template <auto kernel> static void launch_walk(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    launch<kernel>(stream, "walk", resident_blocks<kernel>(stream, (size_t)walkers_for(scene) * WARP), *scene,
                   *pass);
}

void cuda_launch_walk(WhimStream *stream, const Scene *scene, const Pass *pass)
{
    launch<find_seeds>(stream, "find_seeds", blocks_for(pass_leaves(scene)), *scene, *pass);
    if (scene->grade == GRADE_PRECISE)
        launch_walk<walk<GRADE_PRECISE>>(stream, scene, pass);
    else if (scene->grade == GRADE_FINE)
        launch_walk<walk<GRADE_FINE>>(stream, scene, pass);
    else
        launch_walk<walk<GRADE_STANDARD>>(stream, scene, pass);
}
