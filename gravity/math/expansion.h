/* The operators of the fast multipole method.
 *
 * A multipole is the operator sum(m exp(-x . d)), which turns 1 / r into the cell's well depth; order k is
 * stored over radius^k. A local expansion holds the derivatives of the depth at a cell's centre; order
 * n >= 1 is stored times radius^(n - 1). So scaled, no term leaves the range of a float. */
#ifndef GRAVITY_MATH_EXPANSION_H
#define GRAVITY_MATH_EXPANSION_H

#include "math/harmonic.h"
#include "math/moments.h"

/* In a cell of no extent all offsets are zero, whatever their unit. */
SHARED Scalar per_radius(Scalar radius)
{
    return radius > 0 ? 1 / radius : 0;
}

SHARED void clear_terms(Real terms[TERMS])
{
    UNROLL
    for (int index = 0; index < TERMS; index++)
        terms[index] = real_from(0);
}

SHARED void rescale_stored_order(const Real stored[MOMENT_SLOTS], int k, Real scale, Real multipole[TERMS])
{
    UNROLL
    for (int place = 0; place <= 2 * k; place++)
        multipole[k * k + place] = scale * stored_term(stored, k * k + place);
}

/* Unpacks stored moments into a unit that is 1 / `ratio` of the cell's radius. */
SHARED void rescale_moments(const Real stored[MOMENT_SLOTS], Real ratio, Real multipole[TERMS])
{
    Real scale = ratio;
    multipole[0] = stored[0];
    UNROLL
    for (int k = 2; k <= ORDER; k++) {
        scale *= ratio;
        rescale_stored_order(stored, k, scale, multipole);
    }
}

/* `to_centre` leads from the particle to the cell's centre, in cell radii. */
SHARED void add_particle_to_multipole(Real multipole[TERMS], const Real to_centre[3], Real mass)
{
    Real terms[TERMS];
    translation(to_centre, mass, terms);
    UNROLL
    for (int index = 0; index < TERMS; index++)
        multipole[index] += terms[index];
}

/* Changes a multipole's unit of length to 1 / `ratio` of what it was. */
SHARED void rescale_multipole(Real multipole[TERMS], Real ratio)
{
    Real scale = real_from(1);
    UNROLL
    for (int k = 1; k <= ORDER; k++) {
        scale *= ratio;
        UNROLL
        for (int place = 0; place <= 2 * k; place++)
            multipole[k * k + place] *= scale;
    }
}

/* `child` has no dipole. It and `to_centre` are in the parent's radii. */
SHARED void add_child_to_multipole(Real multipole[TERMS], const Real child[TERMS], const Real to_centre[3])
{
    Real shift[TERMS];
    translation(to_centre, real_from(1), shift);
    add_order_product(multipole, child, 0, shift);
    UNROLL_IF_SMALL
    for (int k = 2; k <= ORDER; k++)
        add_order_product(multipole, child, k, shift);
}

SHARED void add_order(Real *local, int order, Real scale, const Real sums[2 * ORDER + 1])
{
    UNROLL
    for (int place = 0; place <= 2 * order; place++)
        local[order * order + place] += scale * sums[place];
}

/* Stands for an unrolled loop over the orders. In the precise grade nvcc gives up on such a loop, and leaves
 * thousands of branches that ptxas may never finish with. */
#define EACH_ORDER(STEP) \
    STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10)
static_assert(PRECISE_ORDER == 10, "EACH_ORDER must list them all");

/* Adds a multipole's field to the orders up to `highest` of a local expansion. The multipole's unit of length
 * is its distance, 1 / `inverse`, and the derivatives are those of 1 / r in the target's direction. */
SHARED void add_field_to_local(Real *local, int highest, Real target_radius, Real inverse,
                               const Real derivatives[TERMS], const Real multipole[TERMS])
{
    Real scale = inverse, sums[2 * ORDER + 1];
#define ADD_FIELD(n)                                             \
    if ((n) <= ORDER && (n) <= highest) {                        \
        apply(multipole[0], multipole, 2, derivatives, n, sums); \
        add_order(local, n, scale, sums);                        \
        scale *= (n) == 0 ? inverse : target_radius * inverse;   \
    }
    EACH_ORDER(ADD_FIELD)
}

/* The same for stored moments. `offset` leads from the source to the target. */
SHARED void add_multipole_to_local(Real *local, int highest, Real target_radius, const Real offset[3],
                                   const Real source[MOMENT_SLOTS], Real source_radius)
{
    Real inverse = real_rsqrt(real_norm2(offset));
    Real unit[3] = {offset[0] * inverse, offset[1] * inverse, offset[2] * inverse};
    Real derivatives[TERMS], multipole[TERMS];
    inverse_distance_derivatives(unit, derivatives);
    rescale_moments(source, source_radius * inverse, multipole);
    add_field_to_local(local, highest, target_radius, inverse, derivatives, multipole);
}

/* Adds a local expansion, moved by `step`, to the orders up to `highest` of another. `step` and the new
 * radius, `ratio`, are in the old radii. */
SHARED void add_moved_local(Real *local, int highest, Real ratio, const Real step[3], const Real old[TERMS],
                            Real old_radius)
{
    Real shift[TERMS], sums[2 * ORDER + 1];
    translation(step, real_from(1), shift);
    apply(real_from(0), shift, 1, old, 0, sums);
    local[0] += old[0] + old_radius * sums[0];
    /* In a periodic box the pull dwarfs what will be left of it, so it is rounded only once. */
    apply(real_from(0), shift, 1, old, 1, sums);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        local[1 + axis] += sums[axis] + old[1 + axis];
    Real scale = ratio;
#define ADD_MOVED(n)                                 \
    if ((n) > 1 && (n) <= ORDER && (n) <= highest) { \
        apply(shift[0], shift, 1, old, n, sums);     \
        add_order(local, n, scale, sums);            \
        scale *= ratio;                              \
    }
    EACH_ORDER(ADD_MOVED)
}

/* Any ancestor will do, because moving a polynomial loses nothing. `offset` leads from its centre. */
SHARED void add_local_of_ancestor(Real local[TERMS], const Real offset[3], Real radius, const Real old[TERMS],
                                  float old_radius)
{
    Scalar unit = per_radius(old_radius);
    Real step[3] = {offset[0] * unit, offset[1] * unit, offset[2] * unit};
    add_moved_local(local, ORDER, radius * unit, step, old, real_from(old_radius));
}

#ifndef LANES
SHARED void inherit_local(Real local[TERMS], const Cell *cell, const Real parent_local[TERMS],
                          const Cell *parent)
{
    Scalar offset[3];
    offset_between(parent->centre, cell->centre, offset);
    add_local_of_ancestor(local, offset, cell->radius, parent_local, parent->radius);
}
#endif

/* At a particle only the first two orders matter. */
enum { POINT_TERMS = 4 };

SHARED void add_point_terms(Pull *pull, const Real terms[POINT_TERMS])
{
    pull->depth += terms[0];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        pull->along[axis] += terms[1 + axis];
}

/* `offset` leads from the leaf's centre to the particle. */
SHARED void add_local_pull(Pull *pull, const Real offset[3], const Real local[TERMS], float radius)
{
    Scalar unit = per_radius(radius);
    Real zero = real_from(0), terms[POINT_TERMS] = {zero, zero, zero, zero};
    Real step[3] = {offset[0] * unit, offset[1] * unit, offset[2] * unit};
    add_moved_local(terms, 1, zero, step, local, real_from(radius));
    add_point_terms(pull, terms);
}

/* `offset` leads from the source's centre to the particle. */
SHARED void add_multipole_pull(Pull *pull, const Real offset[3], const Moments *moments, float radius)
{
    Real zero = real_from(0), terms[POINT_TERMS] = {zero, zero, zero, zero}, source[MOMENT_SLOTS];
    UNROLL
    for (int slot = 0; slot < MOMENT_SLOTS; slot++)
        source[slot] = real_from(moments->value[slot]);
    add_multipole_to_local(terms, 1, zero, offset, source, real_from(radius));
    add_point_terms(pull, terms);
}

#endif
