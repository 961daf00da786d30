/* What periodic boxes and comoving coordinates do to one particle. */
#ifndef GRAVITY_MATH_SPACE_H
#define GRAVITY_MATH_SPACE_H

#include "math/particle.h"

/* Within a big step, a particle may stay this many periods outside the box: crossing it would spoil a
 * refitted tree. */
#define PERIODIC_SLACK (1.0 / 128)

/* Physical softening: each length is its base times `factor`, and at most `cap`. */
typedef struct {
    float largest_base; /* 0 leaves the lengths alone */
    float factor, cap;
} SofteningRule;

/* Brings a coordinate that is `limit` or more from the middle into [-period / 2, period / 2). */
SHARED void wrap_into_box(double *coordinate, double period, double limit)
{
    if (fabs(*coordinate) < limit)
        return;
    double place = remainder(*coordinate, period);
    *coordinate = place == period / 2 ? -place : place;
}

/* A capped length no longer tells its base, and a particle has no room for a second float. So it notes how
 * far its base is below the largest, on a scale that keeps five digits over a range of 2^32. */
enum { NOTCHES_PER_OCTAVE = 1 << (SOFTENING_NOTCH_BITS - 5) };

SHARED void note_base_softening(Motion *motion, const Body *body, const SofteningRule *rule)
{
    float notches = roundf(NOTCHES_PER_OCTAVE * log2f(rule->largest_base / body->softening));
    motion->softening_notch = 1 + (uint32_t)LESSER(notches, (float)((1 << SOFTENING_NOTCH_BITS) - 2));
}

SHARED float scaled_softening(const Motion *motion, const SofteningRule *rule)
{
    float base = rule->largest_base * exp2f((1 - (float)motion->softening_notch) / NOTCHES_PER_OCTAVE);
    return LESSER(base * rule->factor, rule->cap);
}

/* Comoving coordinates leave out the pull of the mean density, which is `background` x the position. A
 * periodic sum does so by itself. Returns the potential that this adds. */
SHARED double cancel_background(Force *force, const Body *body, double background)
{
    double potential = 0;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double push = background * body->position[axis];
        force->acceleration[axis] = (float)(force->acceleration[axis] + push);
        potential -= push * body->position[axis] / 2;
    }
    force->potential = (float)(force->potential + potential);
    return potential;
}

#endif
