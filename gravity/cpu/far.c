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

SHARED void clear_sums(Real sums[PADDED_TERMS])
{
    UNROLL
    for (int index = 0; index < PADDED_TERMS; index++)
        sums[index] = real_from(0);
}

/* Overwrites the sums. */
static void add_up_lanes(Scalar *restrict terms, Real sums[PADDED_TERMS])
{
    Scalar totals[PADDED_TERMS];
    for (int index = 0; index < PADDED_TERMS; index += LANES)
        real_store(&totals[index], sum_rows(&sums[index]));
    for (int index = 0; index + LANES <= TERMS; index += LANES)
        real_store(&terms[index], real_load(&terms[index]) + real_load(&totals[index]));
    for (int index = TERMS / LANES * LANES; index < TERMS; index++)
        terms[index] += totals[index];
}

/* Lanes past the leaf's end repeat its last particle, with no mass. */
Scalar FOR_VARIANT(cpu_add_particles)(Scalar multipole[TERMS], const Body *bodies, const Cell *leaf)
{
    Scalar unit = per_radius(leaf->radius);
    Real sums[PADDED_TERMS], farthest2 = real_from(1);
    clear_sums(sums);
    for (uint32_t first = 0; first < leaf->count; first += LANES) {
        const void *records[LANES];
        UNROLL
        for (uint32_t lane = 0; lane < LANES; lane++)
            records[lane] = &bodies[leaf->link + LESSER(first + lane, leaf->count - 1)];
        Heads heads = gather_heads(records, leaf->centre);
        Real to_centre[3] = {heads.offset[0] * -unit, heads.offset[1] * -unit, heads.offset[2] * -unit};
        Mask exists = __builtin_convertvector(lane_numbers() + first < leaf->count, Mask);
        farthest2 = real_greater(farthest2, real_norm2(to_centre));
        add_particle_to_multipole(sums, to_centre, real_choose(exists, heads.size, real_from(0)));
    }
    add_up_lanes(multipole, sums);
    Scalar greatest = 1;
    for (int lane = 0; lane < LANES; lane++)
        greatest = GREATER(greatest, farthest2[lane]);
    return greatest;
}

/* Lanes past `count` repeat the first source, with no moments. */
static void add_sources(Real *restrict sums, const Forest *forest, const Cell *target,
                        const uint32_t *sources, size_t count)
{
    static const Moments no_moments;
    const void *cells[LANES], *records[LANES];
    UNROLL
    for (size_t lane = 0; lane < LANES; lane++) {
        uint32_t source = sources[lane < count ? lane : 0];
        cells[lane] = &forest->cells[source];
        records[lane] = lane < count ? moments_in(forest, source) : &no_moments;
    }
    Heads heads = gather_heads(cells, target->centre);
    Real offset[3] = {-heads.offset[0], -heads.offset[1], -heads.offset[2]}, moments[MOMENT_SLOTS];
    gather_scalars(records, MOMENT_SLOTS, moments);
    add_multipole_to_local(sums, ORDER, real_from(target->radius), offset, moments, heads.size);
}

SHARED void prefetch_moments(const Forest *forest, const List *sources, size_t first)
{
    for (size_t index = first; index < LESSER(first + LANES, sources->count); index++)
        for (size_t line = 0; line < sizeof(Moments); line += 64)
            __builtin_prefetch((const char *)moments_in(forest, sources->items[index]) + line);
}

void FOR_VARIANT(cpu_expand)(const Scene *scene, const Cell *cell, const List *sources, void *local)
{
    if (sources->count == 0)
        return;
    prefetch_moments(&scene->sources, sources, 0);
    Real sums[PADDED_TERMS];
    clear_sums(sums);
    for (size_t done = 0; done < sources->count; done += LANES) {
        prefetch_moments(&scene->sources, sources, done + LANES);
        add_sources(sums, &scene->sources, cell, sources->items + done, sources->count - done);
    }
    add_up_lanes(((Local *)local)->terms, sums);
}

/* The children take the first two lanes. */
void FOR_VARIANT(cpu_pass_down)(const Scene *scene, const Cell *cell, const void *local, void *first,
                                void *second)
{
    const void *children[LANES];
    UNROLL
    for (uint32_t lane = 0; lane < LANES; lane++)
        children[lane] = &scene->tree.cells[cell->link + lane % 2];
    Heads heads = gather_heads(children, cell->centre);
    Real old[TERMS], moved[TERMS];
    spread(local, old);
    clear_terms(moved);
    add_local_of_ancestor(moved, heads.offset, heads.size, old, cell->radius);
    UNROLL
    for (int index = 0; index < TERMS; index++) {
        ((Local *)first)->terms[index] = moved[index][0];
        ((Local *)second)->terms[index] = moved[index][1];
    }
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
