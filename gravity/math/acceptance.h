/* The error-controlled test that steers the dual tree walk. */
#ifndef GRAVITY_MATH_ACCEPTANCE_H
#define GRAVITY_MATH_ACCEPTANCE_H

#include "math/tree.h"

/* An allowance is the error in acceleration that one interaction may cause; a cell has the least of its
 * active particles'. */
#define ANY_ERROR FLT_MAX
#define NOTHING_ACTIVE INFINITY

/* Where forces cancel, errors are judged against this fraction of phi^2 / M, with M near 1. */
#define CANCELLATION_FLOOR 1e-3
#define WIDEST_ANGLE 0.95F

/* One interaction's part of the tolerance, calibrated on the 99th percentile of whole forces. A tighter
 * tolerance brings more interactions, so each gets less. */
static inline double share_of_tolerance(double tolerance)
{
    return 0.075 * tolerance * pow(LESSER(tolerance / 1e-3, 1.0), 0.25);
}

/* The squared acceleration that a particle's errors are judged against. */
SHARED double yardstick2(const Force *last)
{
    double least = CANCELLATION_FLOOR * last->potential * last->potential;
    return GREATER(acceleration2(last), least * least);
}

SHARED float allowance_for(double least_yardstick2, double share)
{
    double allowance = share * sqrt(least_yardstick2);
    return share == 0 ? ANY_ERROR : (float)LESSER(allowance, ANY_ERROR);
}

/* Errors in large cells add up coherently, above all along a filament, and such cells are few: they get less.
 */
SHARED float allowance_of(const Cell *target, float least_allowance)
{
    float part = LEAF_CAPACITY / (float)target->count;
    return is_leaf(target) ? least_allowance : least_allowance * GREATER(part, 0.35F);
}

/* May a target sphere at this distance use the source's multipole? The bound is the first order that the
 * expansions drop. A greater distance or allowance, or a lesser radius or softening, never turns yes to no.
 */
SHARED bool accepts(const Cell *source, float distance2, float radius, float softening, float allowance)
{
    float inverse = inverse_root(distance2);
    float near = radius * inverse, far = source->radius * inverse;
    float error = source->power[0] * near, far_power = far;
    UNROLL
    for (int k = 2; k <= ORDER; k++) {
        far_power *= far;
        error = error * near + source->power[k - 1] * far_power;
    }
    float angle = near + far;
    /* At zero distance these are infinite or NaN, and fail. */
    int apart = (angle < WIDEST_ANGLE) & (angle + (softening + source->softening) * inverse <= 1);
    return apart & (error * inverse * inverse <= allowance);
}

typedef enum {
    CELL_CELL,     /* the source's multipole joins the target's local expansion */
    SPLIT_TARGET,  /* the target's children decide */
    PAIRS,         /* two leaves, particle by particle */
    CELL_PARTICLE, /* the source's multipole acts on each particle of the target leaf */
    OPEN_SOURCE,
    NO_INTERACTION,
    WRONGLY_PRUNED,
} Verdict;

SHARED bool each_particle_accepts(const Cell *leaf, const Body *bodies, float allowance, const Cell *source)
{
    float nearest2 = FLT_MAX;
    for (uint32_t index = leaf->link; index < leaf->link + leaf->count; index++) {
        float distance2 = distance2_between(bodies[index].position, source->centre);
        nearest2 = LESSER(nearest2, distance2);
    }
    return accepts(source, nearest2, 0, leaf->softening, allowance);
}

/* `bodies` are those of the target's tree. */
SHARED Verdict judge(const Cell *target, const Body *bodies, float allowance, const Cell *source)
{
    float distance2 = distance2_between(target->centre, source->centre);
    if (accepts(source, distance2, target->radius, target->softening, allowance))
        return CELL_CELL;
    if (distance2 + target->radius + source->radius == 0)
        return NO_INTERACTION; /* or coincident particles would cost the square of their number */
    bool pruned = source->link == NOWHERE;
    if (!is_leaf(target))
        return (source->radius > target->radius) & !is_leaf(source) & !pruned ? OPEN_SOURCE : SPLIT_TARGET;

    /* A sparse leaf beside a dense region would otherwise meet all of that region by pairs. */
    bool dwarfs_source = (target->radius > 2 * source->radius) & (source->count > 2 * LEAF_CAPACITY);
    if (pruned | dwarfs_source) {
        if (each_particle_accepts(target, bodies, allowance, source))
            return CELL_PARTICLE;
        if (pruned)
            return WRONGLY_PRUNED;
    }
    return is_leaf(source) ? PAIRS : OPEN_SOURCE;
}

#endif
