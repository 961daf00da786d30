/* What the driver expects of the forces to come. In a periodic box they are what is left of pulls that
 * cancel, so they may be far smaller than the rounding of those pulls, or nothing at all. */
#ifndef GRAVITY_MATH_OUTLOOK_H
#define GRAVITY_MATH_OUTLOOK_H

#include "math/allowance.h"

/* With open boundaries, all but the grade is zero. */
typedef struct {
    Grade least_grade;
    float least_acceleration, least_potential; /* that errors are judged against */
    float rounding;                            /* of an acceleration in floats */
    float leniency; /* scales the acceleration's allowance, for the higher orders */
} Outlook;

/* The pulls in a box cancel, and what is left needs the higher order. */
static inline Grade least_grade_for(double period)
{
    return period > 0 ? GRADE_FINE : GRADE_STANDARD;
}

static inline bool is_raised(const Outlook *outlook)
{
    return outlook->least_grade == GRADE_PRECISE;
}

SHARED bool is_open_space(const Outlook *outlook)
{
    return outlook->leniency == 0;
}

SHARED float size_above_floor(const Force *force, const Outlook *outlook)
{
    float size = sqrtf((float)acceleration2(force));
    return GREATER(size, outlook->least_acceleration);
}

/* The force that a particle's errors are judged against. Only its size counts. */
SHARED Force yardstick_for(const Force *force, const Outlook *outlook)
{
    if (is_open_space(outlook))
        return *force;
    return (Force){{outlook->leniency * size_above_floor(force, outlook), 0, 0}, force->potential};
}

/* A box's potential crosses zero, where no relative error could hold. */
SHARED float allowance_in_outlook(const Force *last, const Outlook *outlook, double share)
{
    const Force shallowest = {{0, 0, 0}, outlook->least_potential};
    const Force yardstick = yardstick_for(last, outlook);
    float allowance = allowance_for(&yardstick, share);
    if (fabsf(last->potential) < outlook->least_potential)
        allowance = allowance_from(allowance, potential_limit(allowance_for(&shallowest, share)));
    return allowance;
}

/* Would that much rounding exceed the tolerance? */
SHARED bool is_faint(const Force *force, const Outlook *outlook, float tolerance, float rounding)
{
    float size = is_open_space(outlook) ? (float)sqrt(yardstick2(force)) : size_above_floor(force, outlook);
    return tolerance * size < rounding;
}

#endif
