/* An allowance is the error that one interaction may cause; a cell has the least of its active particles'.
 *
 * It limits the error of the acceleration and that of the potential, each as the upper half of a float. The
 * acceleration's comes first, so that the whole, read as a float, is that limit to within 1%. */
#ifndef GRAVITY_MATH_ALLOWANCE_H
#define GRAVITY_MATH_ALLOWANCE_H

#include "math/particle.h"

#include <string.h>

#define ANY_ERROR 0x1.fefefep127F /* the largest finite half, twice */
#define NOTHING_ACTIVE INFINITY

/* Where forces cancel, errors are judged against this fraction of phi^2 / M, with M near 1. */
#define CANCELLATION_FLOOR 1e-3

/* Both limits are rounded down. */
SHARED float allowance_from(float acceleration, float potential)
{
    uint32_t upper, lower;
    memcpy(&upper, &acceleration, sizeof upper);
    memcpy(&lower, &potential, sizeof lower);
    upper = upper >> 16 << 16 | lower >> 16;
    memcpy(&acceleration, &upper, sizeof upper);
    return acceleration;
}

SHARED float potential_limit(float allowance)
{
    uint32_t bits;
    memcpy(&bits, &allowance, sizeof bits);
    bits <<= 16;
    memcpy(&allowance, &bits, sizeof bits);
    return allowance;
}

SHARED float lesser_allowance(float first, float second)
{
    float least = LESSER(first, second);
    if (GREATER(first, second) == NOTHING_ACTIVE)
        return least;
    return allowance_from(least, LESSER(potential_limit(first), potential_limit(second)));
}

/* One interaction's part of the tolerance, calibrated on the 99th percentile of whole forces. */
static inline double share_of_tolerance(double tolerance)
{
    return 0.075 * tolerance;
}

/* The squared acceleration that a particle's errors are judged against. */
SHARED double yardstick2(const Force *last)
{
    double least = CANCELLATION_FLOOR * last->potential * last->potential;
    return GREATER(acceleration2(last), least * least);
}

/* For a particle that last had this force. With no share, the forces are to be rough. */
SHARED float allowance_for(const Force *last, double share)
{
    if (share == 0)
        return ANY_ERROR;
    double acceleration = share * sqrt(yardstick2(last));
    float potential = (float)(share / 2) * fabsf(last->potential);
    return allowance_from((float)LESSER(acceleration, ANY_ERROR), potential);
}

/* Was an allowance from the last force far too generous for the new one? */
SHARED bool was_misjudged(float allowance, const Force *force, double share)
{
    const double slack = 2;
    return share > 0 && (double)allowance * allowance > slack * slack * share * share * yardstick2(force);
}

#endif
