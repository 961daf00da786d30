/* The dual tree walk, depth first, evaluating each list while it is in cache. A task takes the leaves that
 * start in a range of particles and repeats the work of their ancestors, so tasks share nothing and their
 * size cannot change a result. */
#include "cpu/gather.h"

#include "cpu/cpu.h"
#include "kernel/request.h"

#include <stdlib.h>

enum { TASKS_PER_WORKER = 48, LEAST_TASK = 512, VERDICTS = OPEN_SOURCE + 1 };

typedef struct {
    const Scene *scene;
    const Physics *physics;
    Chunk particles;
    /* By verdict. SPLIT_TARGET is a stack with a run for each ancestor; OPEN_SOURCE is the queue to judge. */
    List lists[VERDICTS];
    Interactions counts;
} Walk;

static void grow(List *list, size_t more)
{
    list->capacity = 2 * (list->count + more) + 1024;
    list->items = reallocarray(list->items, list->capacity, sizeof *list->items);
    if (!list->items)
        whim_abort("out of memory for a list of %zu cells", list->capacity);
}

SHARED void make_room(List *list, size_t more)
{
    if (list->count + more > list->capacity)
        grow(list, more);
}

/* Writes a whole vector, so the list needs that much room. */
SHARED void append(List *list, Indices items, unsigned lanes)
{
    items = compress(items, lanes);
    memcpy(list->items + list->count, &items, sizeof items);
    list->count += (size_t)__builtin_popcount(lanes);
}

#define FIELD(name) fields[offsetof(Cell, name) / sizeof(float)]

SHARED Source gather_sources(const void *const cells[LANES], Indices *links)
{
    Real fields[sizeof(Cell) / sizeof(float)];
    gather_scalars(cells, sizeof(Cell) / sizeof(float), fields);
    *links = (Indices)FIELD(link);
    Source source = {.radius = FIELD(radius),
                     .softening = FIELD(softening),
                     .count = __builtin_convertvector((Mask)FIELD(count), Real),
                     .link_kept = __builtin_convertvector(*links != NOWHERE, Real)};
    memcpy(source.power, &FIELD(power), sizeof source.power);
    return source;
}

/* Judges the next `count` sources of the queue, at most a vector of them. */
SHARED void judge_sources(Walk *walk, const Cell *target, float allowance, size_t first, unsigned count)
{
    const Scene *scene = walk->scene;
    List *queue = &walk->lists[OPEN_SOURCE];
    const void *cells[LANES];
    UNROLL
    for (unsigned lane = 0; lane < LANES; lane++)
        cells[lane] = &scene->sources.cells[queue->items[first + LESSER(lane, count - 1)]];
    Indices items, links;
    memcpy(&items, queue->items + first, sizeof items);
    Real offset[3];
    offsets_from_cells(cells, target->centre, offset);
    Source source = gather_sources(cells, &links);
    Real verdict = judge(scene->grade, target, allowance, &source, real_norm2(offset));

    unsigned used = (1U << count) - 1, asking = lanes_equal(verdict, ASK_PARTICLES) & used;
    if (asking) {
        float nearest2[LANES] = {0};
        for (; asking; asking &= asking - 1) {
            const Cell *cell = cells[__builtin_ctz(asking)];
            nearest2[__builtin_ctz(asking)] = nearest_particle2(target, scene->tree.bodies, cell->centre);
        }
        verdict = real_choose(verdict == (float)ASK_PARTICLES,
                              judge_particles(scene->grade, target, allowance, &source, real_load(nearest2)),
                              verdict);
        append(&walk->lists[CELL_PARTICLE], items, lanes_equal(verdict, CELL_PARTICLE) & used);
        if (lanes_equal(verdict, WRONGLY_PRUNED) & used)
            raise_flag(&scene->status->flags, FLAG_WRONGLY_PRUNED);
    }
    Verdict close = is_leaf(target) ? PAIRS : SPLIT_TARGET;
    append(&walk->lists[close], items, lanes_equal(verdict, (float)close) & used);
    append(&walk->lists[CELL_CELL], items, lanes_equal(verdict, CELL_CELL) & used);
    append(queue, links, lanes_equal(verdict, OPEN_SOURCE) & used);
    append(queue, links + 1, lanes_equal(verdict, OPEN_SOURCE) & used);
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

    const Cell target = walk->scene->tree.cells[cell];
    float allowance = allowance_of(&target, walk->scene->nodes[cell].allowance);
    for (size_t first = 0, count; first < queue->count; first += count) {
        for (int verdict = 0; verdict < VERDICTS; verdict++)
            make_room(&walk->lists[verdict], 2 * LANES);
        count = LESSER(queue->count - first, LANES);
        judge_sources(walk, &target, allowance, first, (unsigned)count);
    }
}

static void descend(Walk *walk, uint32_t index, const void *parent, size_t inherited)
{
    const Scene *scene = walk->scene;
    const Cell *cell = &scene->tree.cells[index];
    uint32_t first = scene->nodes[index].first;
    uint32_t last_start = is_leaf(cell) ? first : first + cell->count - 1;
    if (first >= walk->particles.end || last_start < walk->particles.begin ||
        !cell_wants_forces(scene, index))
        return;

    if (is_in_crown(cell, index)) {
        descend(walk, cell->link, NULL, inherited);
        descend(walk, cell->link + 1, NULL, inherited);
        return;
    }
    size_t own = walk->lists[SPLIT_TARGET].count;
    make_lists(walk, index, inherited);
    _Alignas(Local) char local[LOCAL_SIZE(GRADE_PRECISE)];
    walk->physics->expand(scene, index, parent, &walk->lists[CELL_CELL], local);
    if (first >= walk->particles.begin)
        walk->counts.cell_cell += walk->lists[CELL_CELL].count;
    if (is_leaf(cell)) {
        walk->physics->finish_leaf(scene, cell, local, &walk->lists[CELL_PARTICLE], &walk->lists[PAIRS],
                                   &walk->counts);
        return;
    }
    descend(walk, cell->link, local, own);
    descend(walk, cell->link + 1, local, own);
    walk->lists[SPLIT_TARGET].count = own;
}

typedef struct {
    const Scene *scene;
    const Physics *physics;
    Interactions *counts; /* of each task */
} Tasks;

static void walk_task(void *context, Chunk particles)
{
    const Tasks *tasks = context;
    Walk walk = {.scene = tasks->scene, .physics = tasks->physics, .particles = particles};
    List *stack = &walk.lists[SPLIT_TARGET];
    make_room(stack, walk.scene->sources.root_count);
    for (uint32_t root = 0; root < walk.scene->sources.root_count; root++)
        stack->items[stack->count++] = root;
    descend(&walk, 0, NULL, 0);
    for (int verdict = 0; verdict < VERDICTS; verdict++)
        free(walk.lists[verdict].items);
    tasks->counts[particles.number] = walk.counts;
}

void FOR_WIDTH(cpu_gravity)(const Scene *scene, const Physics *physics)
{
    uint32_t size = scene->count / (uint32_t)(TASKS_PER_WORKER * whim_worker_count()) + LEAST_TASK;
    uint32_t count = chunk_count(scene->count, size);
    Tasks tasks = {scene, physics, cpu_allocate(count * sizeof(Interactions))};
    cpu_for_chunks(scene->count, size, walk_task, &tasks);
    for (uint32_t task = 0; task < count; task++)
        interactions_add(&scene->status->interactions, &tasks.counts[task]);
    free(tasks.counts);
}
