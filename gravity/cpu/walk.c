/* The dual tree walk, depth first, evaluating each list while it is in cache. A task takes the leaves that
 * start in a range of particles and repeats the work of their ancestors, so tasks share nothing and their
 * size cannot change a result. */
#include "cpu/gather.h"

#include "cpu/cpu.h"
#include "kernel/request.h"

#include <stdlib.h>

enum { TASKS_PER_WORKER = 48, LEAST_TASK = 512, LONGEST_RUN = 128, VERDICTS = OPEN_SOURCE + 1 };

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
SHARED void append(uint32_t **end, Indices items, unsigned lanes)
{
    items = compress(items, lanes);
    memcpy(*end, &items, sizeof items);
    *end += __builtin_popcount(lanes);
}

#define FIELD(name) fields[offsetof(Cell, name) / sizeof(float)]

/* A vector of the queue on its way to the lists. */
typedef struct {
    Source source;
    Real distance2, verdict;
    Indices items, links;
} Candidates;

SHARED void gather_candidates(Candidates *out, const Cell *sources, const uint32_t *queued,
                              const Cell *target)
{
    const void *cells[LANES];
    UNROLL
    for (unsigned lane = 0; lane < LANES; lane++)
        cells[lane] = &sources[queued[lane]];
    Heads heads = gather_heads(cells, target->centre);
    out->distance2 = real_norm2(heads.offset);
    out->source.radius = heads.size;
    out->source.softening = heads.softening;

    Real fields[sizeof(Cell) / sizeof(float)];
    gather_scalars(cells, sizeof(Cell) / sizeof(float), fields);
    memcpy(&out->items, queued, sizeof out->items);
    out->links = (Indices)FIELD(link);
    out->source.count = __builtin_convertvector((Mask)FIELD(count), Real);
    out->source.link_kept = __builtin_convertvector(out->links != NOWHERE, Real);
    UNROLL
    for (int slot = 0; slot < POWERS; slot++)
        out->source.power[slot] = (&FIELD(power))[slot];
}

static Real ask_particles(const Scene *scene, const Cell *target, float allowance,
                          const Candidates *candidates, unsigned asking)
{
    float nearest2[LANES] = {0};
    for (; asking; asking &= asking - 1) {
        const Cell *cell = &scene->sources.cells[candidates->items[__builtin_ctz(asking)]];
        nearest2[__builtin_ctz(asking)] = nearest_particle2(target, scene->tree.bodies, cell->centre);
    }
    Real answer = judge_particles(scene->grade, target, allowance, &candidates->source, real_load(nearest2));
    return real_choose(candidates->verdict == (float)ASK_PARTICLES, answer, candidates->verdict);
}

/* Appends each of the `used` lanes at the end of its verdict's list. */
SHARED void file_candidates(const Scene *scene, const Cell *target, float allowance,
                            const Candidates *candidates, unsigned used, uint32_t *ends[VERDICTS])
{
    Real verdict = candidates->verdict;
    Indices items = candidates->items, links = candidates->links;
    unsigned asking = lanes_equal(verdict, ASK_PARTICLES) & used;
    if (__builtin_expect(asking != 0, 0)) {
        verdict = ask_particles(scene, target, allowance, candidates, asking);
        append(&ends[CELL_PARTICLE], items, lanes_equal(verdict, CELL_PARTICLE) & used);
        if (lanes_equal(verdict, WRONGLY_PRUNED) & used)
            raise_flag(&scene->status->flags, FLAG_WRONGLY_PRUNED);
    }
    if (is_leaf(target))
        append(&ends[PAIRS], items, lanes_equal(verdict, PAIRS) & used);
    else
        append(&ends[SPLIT_TARGET], items, lanes_equal(verdict, SPLIT_TARGET) & used);
    append(&ends[CELL_CELL], items, lanes_equal(verdict, CELL_CELL) & used);
    append(&ends[OPEN_SOURCE], links, lanes_equal(verdict, OPEN_SOURCE) & used);
    append(&ends[OPEN_SOURCE], links + 1, lanes_equal(verdict, OPEN_SOURCE) & used);
}

/* Judges `count` sources of the queue: whole vectors, or else its last few. Each stage is a chain that waits
 * for itself, so it gets a loop short enough for the processor to overlap several turns. */
SHARED void judge_run(Walk *walk, const Cell *target, float allowance, size_t first, size_t count)
{
    const Scene *scene = walk->scene;
    uint32_t *ends[VERDICTS];
    UNROLL
    for (int verdict = 0; verdict < VERDICTS; verdict++) {
        make_room(&walk->lists[verdict], 2 * LONGEST_RUN);
        ends[verdict] = walk->lists[verdict].items + walk->lists[verdict].count;
    }
    const uint32_t *queued = walk->lists[OPEN_SOURCE].items + first;
    memset(ends[OPEN_SOURCE], 0, sizeof(Indices)); /* unused lanes read the first root */

    Candidates run[LONGEST_RUN / LANES], *end = run + (count + LANES - 1) / LANES;
    for (Candidates *next = run; next < end; next++, queued += LANES)
        gather_candidates(next, scene->sources.cells, queued, target);
    for (Candidates *next = run; next < end; next++)
        next->verdict = judge(scene->grade, target, allowance, &next->source, next->distance2);
    for (const Candidates *next = run; next < end; next++)
        file_candidates(scene, target, allowance, next, (1U << LESSER(count, LANES)) - 1, ends);
    UNROLL
    for (int verdict = 0; verdict < VERDICTS; verdict++)
        walk->lists[verdict].count = (size_t)(ends[verdict] - walk->lists[verdict].items);
}

/* The candidates are the top of the stack, from `inherited` on. */
static void make_lists(Walk *walk, uint32_t cell, size_t inherited)
{
    List *queue = &walk->lists[OPEN_SOURCE];
    const List *stack = &walk->lists[SPLIT_TARGET];
    for (int verdict = 0; verdict < VERDICTS; verdict++)
        if (verdict != SPLIT_TARGET)
            walk->lists[verdict].count = 0;
    make_room(queue, stack->count - inherited + 1);
    queue->count = stack->count - inherited;
    memcpy(queue->items, stack->items + inherited, queue->count * sizeof *queue->items);

    const Cell target = walk->scene->tree.cells[cell];
    float allowance = allowance_of(&target, walk->scene->nodes[cell].allowance);
    for (size_t first = 0, count; first < queue->count; first += count) {
        count = LESSER(queue->count - first, LONGEST_RUN);
        count -= count > LANES ? count % LANES : 0;
        judge_run(walk, &target, allowance, first, count);
    }
}

/* Room for a Local of either grade. */
typedef struct {
    _Alignas(Local) char bytes[LOCAL_SIZE(GRADE_PRECISE)];
} AnyLocal;

/* Loads what the cell's last step needs, while its lists are made. */
SHARED void prefetch_for(const Scene *scene, const Cell *cell)
{
    if (is_leaf(cell)) {
        __builtin_prefetch(&scene->allowances[cell->link + cell->count - 1]);
        for (uint32_t index = 0; index < LEAF_CAPACITY; index += 64 / sizeof(Force))
            __builtin_prefetch(&scene->now.forces[cell->link + LESSER(index, cell->count - 1)], 1);
        return;
    }
    for (uint32_t child = cell->link; child < cell->link + 2; child++) {
        __builtin_prefetch(&scene->tree.cells[child]);
        __builtin_prefetch(&scene->nodes[child]);
    }
}

/* Once a cell has no remote candidates left, its expansion goes straight to its particles. Tasks share those
 * by particle, so the local pass, which counts work by leaf, does not do this. */
static void finish_early(Walk *walk, const Cell *cell, uint32_t first, const void *local)
{
    const List none = {0};
    uint32_t end = LESSER(first + cell->count, walk->particles.end);
    Cell part = *cell;
    for (part.link = GREATER(first, walk->particles.begin); part.link < end; part.link += part.count) {
        part.count = LESSER(end - part.link, LEAF_CAPACITY);
        walk->physics->finish_leaf(walk->scene, &part, local, &none, &none, &walk->counts);
    }
}

/* `local` holds what the cell's ancestors took, and gains its own sources. */
static void descend(Walk *walk, uint32_t index, void *local, size_t inherited)
{
    const Scene *scene = walk->scene;
    const Cell *cell = &scene->tree.cells[index];
    uint32_t first = scene->nodes[index].first;
    uint32_t last_start = is_leaf(cell) ? first : first + cell->count - 1;
    if (first >= walk->particles.end || last_start < walk->particles.begin ||
        !cell_wants_forces(scene, index))
        return;

    size_t own = walk->lists[SPLIT_TARGET].count;
    bool is_walked = !is_in_crown(cell, index);
    if (is_walked) {
        prefetch_for(scene, cell);
        make_lists(walk, index, inherited);
        walk->physics->expand(scene, cell, &walk->lists[CELL_CELL], local);
        if (first >= walk->particles.begin)
            walk->counts.cell_cell += walk->lists[CELL_CELL].count;
    }
    if (is_leaf(cell)) {
        walk->physics->finish_leaf(scene, cell, local, &walk->lists[CELL_PARTICLE], &walk->lists[PAIRS],
                                   &walk->counts);
        return;
    }
    if (is_walked && scene->adds_forces && walk->lists[SPLIT_TARGET].count == own) {
        finish_early(walk, cell, first, local);
        return;
    }
    AnyLocal children[2];
    if (is_walked)
        walk->physics->pass_down(scene, cell, local, &children[0], &children[1]);
    else
        memset(children, 0, sizeof children);
    descend(walk, cell->link, &children[0], is_walked ? own : inherited);
    descend(walk, cell->link + 1, &children[1], is_walked ? own : inherited);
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
    particles.begin += tasks->scene->stage.begin;
    particles.end += tasks->scene->stage.begin;
    Walk walk = {.scene = tasks->scene, .physics = tasks->physics, .particles = particles};
    List *stack = &walk.lists[SPLIT_TARGET];
    make_room(stack, walk.scene->sources.root_count);
    for (uint32_t root = 0; root < walk.scene->sources.root_count; root++)
        stack->items[stack->count++] = root;
    descend(&walk, 0, &(AnyLocal){{0}}, 0);
    for (int verdict = 0; verdict < VERDICTS; verdict++)
        free(walk.lists[verdict].items);
    tasks->counts[particles.number] = walk.counts;
}

void FOR_WIDTH(cpu_gravity)(const Scene *scene, const Physics *physics)
{
    uint32_t length = IS_STREAMED(scene) ? scene->stage.end - scene->stage.begin : scene->count;
    uint32_t size = length / (uint32_t)(TASKS_PER_WORKER * whim_worker_count()) + LEAST_TASK;
    uint32_t count = chunk_count(length, size);
    Tasks tasks = {scene, physics, cpu_allocate(count * sizeof(Interactions))};
    cpu_for_chunks(length, size, walk_task, &tasks);
    for (uint32_t task = 0; task < count; task++)
        interactions_add(&scene->status->interactions, &tasks.counts[task]);
    free(tasks.counts);
}
