/* Expansions on vectors: a source cell to a lane for cell targets, a particle to a lane at the leaves. */
#include "cpu/gather.h"

#include "cpu/interact.h"
#include "math/expansion.h"

enum { PADDED_TERMS = (TERMS + LANES - 1) / LANES * LANES };

static void spread(const Local *local, Real terms[TERMS])
{
    UNROLL
    for (int index = 0; index < TERMS; index++)
        terms[index] = real_from(local->terms[index]);
}

#define RADIUS_IN_LANE(cells, lane) ((const Cell *)(cells)[lane])->radius

/* Lanes past `count` repeat the first source, with no moments. */
static void add_sources(Real sums[TERMS], const Forest *forest, const Cell *target, const uint32_t *sources,
                        size_t count)
{
    static const Moments no_moments;
    const void *cells[LANES], *records[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        cells[lane] = &forest->cells[sources[lane < count ? lane : 0]];
        records[lane] = lane < count ? moments_in(forest, sources[lane]) : &no_moments;
    }
    Real offset[3], moments[MOMENT_SLOTS];
    offsets_from_cells(cells, target->centre, offset);
    gather_scalars(records, MOMENT_SLOTS, moments);
    add_multipole_to_local(sums, ORDER, real_from(target->radius), offset, moments,
                           (Real){EACH_LANE(RADIUS_IN_LANE, cells)});
}

void FOR_VARIANT(cpu_expand)(const Scene *scene, uint32_t cell, const void *parent, const List *sources,
                             void *local)
{
    const Cell *target = &scene->tree.cells[cell];
    Real sums[PADDED_TERMS] = {0}, totals[PADDED_TERMS / LANES];
    for (size_t index = 0; index < sources->count; index++)
        for (int slot = 0; slot < MOMENT_SLOTS; slot += 64 / sizeof(Scalar))
            __builtin_prefetch(&moments_in(&scene->sources, sources->items[index])->value[slot]);
    Real inherited[TERMS];
    clear_terms(inherited);
    if (parent) {
        Real old[TERMS];
        spread(parent, old);
        inherit_local(inherited, target, old, &scene->tree.cells[scene->nodes[cell].parent]);
    }
    for (size_t done = 0; done < sources->count; done += LANES)
        add_sources(sums, &scene->sources, target, sources->items + done, sources->count - done);
    for (int index = 0; index < PADDED_TERMS; index += LANES)
        totals[index / LANES] = sum_rows(&sums[index]);
    for (int index = 0; index < TERMS; index++)
        ((Local *)local)->terms[index] = inherited[index][0] + totals[index / LANES][index % LANES];
}

static void add_multipoles(Pull *pull, const Scene *scene, const uint32_t *particles, uint32_t count,
                           const List *sources)
{
    double position[3][LANES];
    for (uint32_t lane = 0; lane < LANES; lane++)
        for (int axis = 0; axis < 3; axis++)
            position[axis][lane] = scene->now.bodies[particles[lane < count ? lane : 0]].position[axis];
    for (size_t item = 0; item < sources->count; item++) {
        const Cell *source = &scene->sources.cells[sources->items[item]];
        Real offset[3];
        for (int axis = 0; axis < 3; axis++)
            for (int lane = 0; lane < LANES; lane++)
                offset[axis][lane] = (Scalar)(position[axis][lane] - source->centre[axis]);
        add_multipole_pull(pull, offset, moments_in(&scene->sources, sources->items[item]), source->radius);
    }
}

void FOR_VARIANT(cpu_pull_far)(const Scene *scene, Targets *targets, const Local *local, const List *sources)
{
    Real terms[TERMS];
    spread(local, terms);
    for (uint32_t first = 0; first < targets->count; first += LANES) {
        Pull pull = pull_none();
        if (sources->count > 0)
            add_multipoles(&pull, scene, targets->index + first, targets->count - first, sources);
        Real offset[3];
        for (int axis = 0; axis < 3; axis++)
            offset[axis] = real_load(targets->offset[axis] + first);
        add_local_pull(&pull, offset, terms, targets->leaf->radius);
        for (int axis = 0; axis < 3; axis++)
            real_store(&targets->sum[axis][first], pull.along[axis]);
        real_store(&targets->sum[3][first], pull.depth);
    }
}
