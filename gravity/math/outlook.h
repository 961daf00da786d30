/* What the driver expects of the forces to come. In a periodic box they are what is left of pulls that
 * cancel, so they may be far smaller than the rounding of those pulls, or nothing at all. */
#ifndef GRAVITY_MATH_OUTLOOK_H
#define GRAVITY_MATH_OUTLOOK_H

#include "math/allowance.h"

/* All zeros with open boundaries. */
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

SHARED float size_above_floor(const Force *force, const Outlook *outlook)
{
    float size = sqrtf((float)acceleration2(force));
    return GREATER(size, outlook->least_acceleration);
}

/* The force that a particle's errors are judged against. Only its size counts. */
SHARED Force yardstick_for(const Force *force, const Outlook *outlook)
{
    if (outlook->leniency == 0)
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

/* Would the rounding of floats exceed the tolerance? */
SHARED bool is_faint(const Force *force, const Outlook *outlook, float tolerance)
{
    return outlook->rounding > 0 && tolerance > 0 &&
           tolerance * size_above_floor(force, outlook) < outlook->rounding;
}

#endif
