/* The error-controlled test that steers the dual tree walk. */
#ifndef GRAVITY_MATH_ACCEPTANCE_H
#define GRAVITY_MATH_ACCEPTANCE_H

#include "math/allowance.h"
#include "math/real.h"
#include "math/tree.h"

#define WIDEST_ANGLE 0.95F

/* Along a line, a hundredth of the particles have pulls that cancel until floats leave errors of 4e-5. */
static inline Grade grade_for(double tolerance)
{
    return tolerance < 1e-4 ? GRADE_PRECISE : GRADE_STANDARD;
}

/* Splitting a target costs less than summing it by pairs, so one that can be split gets less. */
SHARED float allowance_of(const Cell *target, float least_allowance)
{
    const float part = is_leaf(target) ? 1 : 0.7F;
    return allowance_from(part * least_allowance, part * potential_limit(least_allowance));
}

/* What the test needs of a source Cell. */
typedef struct {
    Real radius, softening, power[POWERS];
    Real count;
    Real link_kept; /* zero if pruned */
} Source;

#ifndef LANES
SHARED Source source_of(const Cell *cell)
{
    Source source = {
        cell->radius, cell->softening, {0}, (float)cell->count, cell->link == NOWHERE ? 0.0F : 1.0F};
    UNROLL
    for (int k = 0; k < POWERS; k++)
        source.power[k] = cell->power[k];
    return source;
}
#endif

/* The first order of the force that the expansions drop, times the distance squared. `near` and `far` are the
 * target's and the source's radius over the distance. */
SHARED Real dropped_order(Grade grade, const Source *source, Real near, Real far)
{
    Real near2 = near * near, far2 = far * far, sum = source->power[0], far_power = far2;
    UNROLL
    for (int slot = 1; slot < POWERS; slot++) {
        if (slot > ORDER_OF(grade) / 2)
            break;
        sum = sum * near2 + source->power[slot] * far_power;
        far_power *= far2;
    }
    return sum;
}

/* A filament has as much of its mass at its ends as a few particles would, and so as high a top power. */
SHARED Real effective_count(Grade grade, const Source *source)
{
    const Real *power = source->power;
    Real top = BY_GRADE(grade, power[STANDARD_ORDER / 2], power[FINE_ORDER / 2], power[PRECISE_ORDER / 2]);
    const float weight = emphasis(ORDER_OF(grade));
    Real evenness = power[0] / top, count = evenness * evenness * (weight * weight / 8);
    /* With no mass that is NaN. */
    return real_choose(count < source->count, count, source->count);
}

/* May a target sphere at this distance use the source's multipole? `part` scales the allowance's limit for
 * the acceleration. For a target of no radius, a greater distance or allowance, or a lesser softening, never
 * turns yes to no. */
SHARED Mask accepts(Grade grade, const Source *source, Real distance2, float radius, float softening,
                    float allowance, Real part)
{
    Real inverse = real_rsqrt(distance2);
    Real near = radius * inverse, far = source->radius * inverse, angle = near + far;
    /* At zero distance these are infinite or NaN, and fail. */
    Mask apart = (angle < WIDEST_ANGLE) & (angle + (softening + source->softening) * inverse <= 1);
    /* Where the spheres nearly touch, the series converges slowly for a pair that faces across the gap. The
     * error then grows by half of that particle's pull over the whole source's, 1 / `per_particle`. */
    Real per_particle = effective_count(grade, source) * ((1 - angle) * (1 - angle));
    Real error = dropped_order(grade, source, near, far) * (per_particle + 0.5F) * inverse;
    /* Narrow interactions are many, and their errors add up. An allowance is for an angle of a half. The
     * widest get no more than two, because a lattice puts many particles at the very edge of their cells. */
    Real allowances = 4 * angle * angle;
    Real weight = real_choose(allowances < 2, allowances, real_from(2)) * per_particle;
    return apart & (error * inverse <= allowance * part * weight) &
           (error <= potential_limit(allowance) * weight);
}

/* Verdicts travel as Reals, to have one in each lane. */
typedef enum {
    CELL_CELL,     /* the source's multipole joins the target's local expansion */
    SPLIT_TARGET,  /* the target's children decide */
    PAIRS,         /* two leaves, particle by particle */
    CELL_PARTICLE, /* the source's multipole acts on each particle of the target leaf */
    OPEN_SOURCE,
    NO_INTERACTION,
    ASK_PARTICLES, /* judge_particles decides */
    WRONGLY_PRUNED,
} Verdict;

SHARED Real verdict_if(Mask condition, Verdict verdict, Real otherwise)
{
    return real_choose(condition, real_from((float)verdict), otherwise);
}

SHARED Real judge(Grade grade, const Cell *target, float allowance, const Source *source, Real distance2)
{
    const float capacity = LEAF_CAPACITY;
    Real verdict, part = real_from(1);
    if (is_leaf(target)) {
        /* Only a leaf opens sources smaller than itself. Those come in crowds whose errors point one way. */
        Real size = source->radius * (3 / (target->radius + FLT_MIN));
        part = real_choose(size < 1, size * size + 1e-3F, part);
        /* A sparse leaf beside a dense region would otherwise meet all of that region by pairs. */
        Mask dwarfed = (1.5F * source->radius < target->radius) & (source->count > 2 * capacity);
        verdict = verdict_if(source->count > capacity, OPEN_SOURCE, real_from(PAIRS));
        verdict = verdict_if(dwarfed | (source->link_kept == 0), ASK_PARTICLES, verdict);
    } else {
        /* A target's whole radius counts in the error, but only the uneven part of a source's. */
        Mask opens =
            (source->radius > 1.4F * target->radius) & (source->count > capacity) & (source->link_kept != 0);
        verdict = verdict_if(opens, OPEN_SOURCE, real_from(SPLIT_TARGET));
    }
    Mask accepted = accepts(grade, source, distance2, target->radius, target->softening, allowance, part);
    verdict = verdict_if(accepted, CELL_CELL, verdict);
    /* Coincident particles, or massless ones within their softening, would cost the square of their number.
     */
    Mask idle = (distance2 + target->radius + source->radius == 0) | (source->power[0] == 0);
    return verdict_if(idle, NO_INTERACTION, verdict);
}

/* `bodies` are those of the leaf's tree. */
SHARED float nearest_particle2(const Cell *leaf, const Body *bodies, const double point[3])
{
    float nearest2 = FLT_MAX;
    for (uint32_t index = leaf->link; index < leaf->link + leaf->count; index++) {
        float distance2 = distance2_between(bodies[index].position, point);
        nearest2 = LESSER(nearest2, distance2);
    }
    return nearest2;
}

SHARED Real judge_particles(Grade grade, const Cell *leaf, float allowance, const Source *source,
                            Real nearest2)
{
    Real verdict = verdict_if(source->link_kept == 0, WRONGLY_PRUNED, real_from(OPEN_SOURCE));
    return verdict_if(accepts(grade, source, nearest2, 0, leaf->softening, allowance, real_from(1)),
                      CELL_PARTICLE, verdict);
}

#endif
