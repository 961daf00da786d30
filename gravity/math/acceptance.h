/* The error-controlled test that steers the dual tree walk. */
#ifndef GRAVITY_MATH_ACCEPTANCE_H
#define GRAVITY_MATH_ACCEPTANCE_H

#include "math/real.h"
#include "math/tree.h"

/* An allowance is the error in acceleration that one interaction may cause; a cell has the least of its
 * active particles'. */
#define ANY_ERROR FLT_MAX
#define NOTHING_ACTIVE INFINITY

/* Where forces cancel, errors are judged against this fraction of phi^2 / M, with M near 1. */
#define CANCELLATION_FLOOR 1e-3
#define WIDEST_ANGLE 0.95F

/* Single precision would do down to about 1e-6, but the higher order is then the faster. */
static inline Grade grade_for(double tolerance)
{
    return tolerance < 1e-5 ? GRADE_PRECISE : GRADE_STANDARD;
}

/* One interaction's part of the tolerance, calibrated on the 99th percentile of whole forces. A tighter
 * tolerance brings more interactions, so each gets less. */
static inline double share_of_tolerance(double tolerance)
{
    return 0.075 * tolerance * cbrt(LESSER(tolerance / 1e-3, 1.0));
}

/* The squared acceleration that a particle's errors are judged against. */
SHARED double yardstick2(const Force *last)
{
    double least = CANCELLATION_FLOOR * last->potential * last->potential;
    return GREATER(acceleration2(last), least * least);
}

/* Was an allowance from the last force far too generous for the new one? */
SHARED bool was_misjudged(float allowance, const Force *force, double share)
{
    const double slack = 2;
    return share > 0 && (double)allowance * allowance > slack * slack * share * share * yardstick2(force);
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

/* May a target sphere at this distance use the source's multipole? The bound is the first order that the
 * expansions drop. A greater distance or allowance, or a lesser radius or softening, never turns yes to no.
 */
SHARED Mask accepts(Grade grade, const Source *source, Real distance2, float radius, float softening,
                    Real allowance)
{
    Real inverse = real_rsqrt(distance2);
    Real near = radius * inverse, far = source->radius * inverse;
    bool even_orders = grade == GRADE_PRECISE;
    Real near_step = even_orders ? near * near : near, far_step = even_orders ? far * far : far;
    Real error = even_orders ? source->power[0] : source->power[0] * near;
    Real far_power = far * far;
    UNROLL
    for (int slot = 1; slot < POWERS; slot++) {
        error = error * near_step + source->power[slot] * far_power;
        far_power *= far_step;
    }
    Real angle = near + far;
    /* At zero distance these are infinite or NaN, and fail. */
    Mask apart = (angle < WIDEST_ANGLE) & (angle + (softening + source->softening) * inverse <= 1);
    return apart & (error * inverse * inverse <= allowance);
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
    Real verdict, share = real_from(allowance);
    if (is_leaf(target)) {
        /* Only a leaf opens sources smaller than itself. Those come in crowds whose errors point one way. */
        Real size = source->radius * (3 / (target->radius + FLT_MIN));
        share *= real_choose(size < 1, size * size + 1e-3F, real_from(1));
        /* A sparse leaf beside a dense region would otherwise meet all of that region by pairs. */
        Mask dwarfed = (2 * source->radius < target->radius) & (source->count > 2 * capacity);
        verdict = verdict_if(source->count > capacity, OPEN_SOURCE, real_from(PAIRS));
        verdict = verdict_if(dwarfed | (source->link_kept == 0), ASK_PARTICLES, verdict);
    } else {
        Mask opens =
            (source->radius > target->radius) & (source->count > capacity) & (source->link_kept != 0);
        verdict = verdict_if(opens, OPEN_SOURCE, real_from(SPLIT_TARGET));
    }
    verdict = verdict_if(accepts(grade, source, distance2, target->radius, target->softening, share),
                         CELL_CELL, verdict);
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
    return verdict_if(accepts(grade, source, nearest2, 0, leaf->softening, real_from(allowance)),
                      CELL_PARTICLE, verdict);
}

#endif
