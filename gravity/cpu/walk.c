/* The dual tree walk, depth first, evaluating each list while it is in cache. A task takes the leaves that
 * start in a range of particles and repeats the work of their ancestors, so tasks share nothing and their
 * size cannot change a result. */
#include "cpu/interact.h"
#include "kernel/request.h"

#include <stdlib.h>

enum { TASKS_PER_WORKER = 48, LEAST_TASK = 512, VERDICTS = WRONGLY_PRUNED + 1 };

typedef struct {
    const Scene *scene;
    Chunk particles;
    /* By verdict. SPLIT_TARGET is a stack with a run for each ancestor; OPEN_SOURCE is the queue to judge. */
    List lists[VERDICTS];
    Interactions counts;
} Walk;

static void make_room(List *list, size_t more)
{
    if (list->count + more <= list->capacity)
        return;
    list->capacity = 2 * (list->count + more) + 1024;
    list->items = reallocarray(list->items, list->capacity, sizeof *list->items);
    if (!list->items)
        whim_abort("out of memory for a list of %zu cells", list->capacity);
}

/* Appends without branching on the verdicts, which no predictor can learn. */
static void judge_run(Walk *walk, uint32_t cell, size_t begin, size_t end)
{
    const Scene *scene = walk->scene;
    const Cell target = scene->tree.cells[cell], *cells = scene->sources.cells;
    float allowance = allowance_of(&target, scene->nodes[cell].allowance);
    uint32_t *next[VERDICTS];
    for (int verdict = 0; verdict < VERDICTS; verdict++) {
        make_room(&walk->lists[verdict], 2 * (end - begin));
        next[verdict] = walk->lists[verdict].items + walk->lists[verdict].count;
    }
    const uint32_t *queue = walk->lists[OPEN_SOURCE].items;
    for (size_t item = begin; item < end; item++) {
        uint32_t source = queue[item];
        Verdict verdict = judge(&target, scene->tree.bodies, allowance, &cells[source]);
        uint32_t opens = verdict == OPEN_SOURCE, link = cells[source].link, *place = next[verdict];
        place[0] = source ^ ((source ^ link) & -opens);
        place[1] = link + 1;
        next[verdict] = place + 1 + opens;
    }
    for (int verdict = 0; verdict < VERDICTS; verdict++)
        walk->lists[verdict].count = (size_t)(next[verdict] - walk->lists[verdict].items);
}

/* The candidates are the top of the stack, from `inherited` on. */
static void make_lists(Walk *walk, uint32_t cell, size_t inherited)
{
    List *queue = &walk->lists[OPEN_SOURCE];
    const List *stack = &walk->lists[SPLIT_TARGET];
    for (int verdict = 0; verdict < VERDICTS; verdict++)
        if (verdict != SPLIT_TARGET)
            walk->lists[verdict].count = 0;
    make_room(queue, stack->count - inherited);
    for (size_t item = inherited; item < stack->count; item++)
        queue->items[queue->count++] = stack->items[item];
    for (size_t begin = 0, end; begin < queue->count; begin = end) {
        end = queue->count;
        judge_run(walk, cell, begin, end);
    }
    if (walk->lists[WRONGLY_PRUNED].count > 0)
        raise_flag(&walk->scene->status->flags, FLAG_WRONGLY_PRUNED);
}

static void finish_leaf(Walk *walk, const Cell *leaf, const Local *local)
{
    const Scene *scene = walk->scene;
    Targets targets = {.leaf = leaf};
    for (uint32_t index = leaf->link; index < leaf->link + leaf->count; index++) {
        if (!is_active(&scene->now.motions[index], &scene->kick))
            continue;
        float offset[3];
        offset_between(leaf->centre, scene->now.bodies[index].position, offset);
        for (int axis = 0; axis < 3; axis++)
            targets.offset[axis][targets.count] = offset[axis];
        targets.index[targets.count++] = index;
    }
    FOR_WIDTH(cpu_pull_far)(scene, &targets, local, &walk->lists[CELL_PARTICLE]);
    walk->counts.pairs += targets.count * FOR_WIDTH(cpu_pull_near)(scene, &targets, &walk->lists[PAIRS]);
    walk->counts.cell_particle += targets.count * walk->lists[CELL_PARTICLE].count;
    for (uint32_t target = 0; target < targets.count; target++) {
        uint32_t index = targets.index[target];
        if (is_requested(scene, index, index))
            store_force(scene, index, targets.sum[target], targets.sum[target][3], scene->adds_forces);
    }
}

static void descend(Walk *walk, uint32_t index, const Local *parent, size_t inherited)
{
    const Scene *scene = walk->scene;
    const Cell *cell = &scene->tree.cells[index];
    uint32_t first = scene->nodes[index].first;
    uint32_t last_start = is_leaf(cell) ? first : first + cell->count - 1;
    if (first >= walk->particles.end || last_start < walk->particles.begin ||
        !cell_wants_forces(scene, index))
        return;

    size_t own = walk->lists[SPLIT_TARGET].count;
    make_lists(walk, index, inherited);
    Local local;
    FOR_WIDTH(cpu_expand)(scene, index, parent, &walk->lists[CELL_CELL], &local);
    if (first >= walk->particles.begin)
        walk->counts.cell_cell += walk->lists[CELL_CELL].count;
    if (is_leaf(cell)) {
        finish_leaf(walk, cell, &local);
        return;
    }
    descend(walk, cell->link, &local, own);
    descend(walk, cell->link + 1, &local, own);
    walk->lists[SPLIT_TARGET].count = own;
}

typedef struct {
    const Scene *scene;
    Interactions *counts; /* of each task */
} Tasks;

static void walk_task(void *context, Chunk particles)
{
    const Tasks *tasks = context;
    Walk walk = {.scene = tasks->scene, .particles = particles};
    List *stack = &walk.lists[SPLIT_TARGET];
    make_room(stack, walk.scene->sources.root_count);
    for (uint32_t root = 0; root < walk.scene->sources.root_count; root++)
        stack->items[stack->count++] = root;
    descend(&walk, 0, NULL, 0);
    for (int verdict = 0; verdict < VERDICTS; verdict++)
        free(walk.lists[verdict].items);
    tasks->counts[particles.number] = walk.counts;
}

void FOR_WIDTH(cpu_gravity)(Backend *backend, const Scene *scene)
{
    backend->begin_phase(backend, PHASE_NEAR);
    uint32_t size = scene->count / (uint32_t)(TASKS_PER_WORKER * whim_worker_count()) + LEAST_TASK;
    uint32_t count = chunk_count(scene->count, size);
    Tasks tasks = {scene, cpu_allocate(count * sizeof(Interactions))};
    cpu_for_chunks(scene->count, size, walk_task, &tasks);
    for (uint32_t task = 0; task < count; task++)
        interactions_add(&scene->status->interactions, &tasks.counts[task]);
    free(tasks.counts);
}
