/* Kick, drift and the choice of rungs. */
#ifndef GRAVITY_MATH_TIMESTEP_H
#define GRAVITY_MATH_TIMESTEP_H

#include "math/particle.h"

/* Particles on `active_rung` or deeper are active; each gains acceleration x duration[its rung]. */
typedef struct {
    uint32_t active_rung;
    double duration[RUNG_COUNT];
} Kick;

/* An active particle takes the first rung, not above the active one, whose step big_step / 2^rung is at
 * most eta sqrt(softening / |a|). With eta = 0 or no softening, any step will do. An encounter_eta above 0
 * also holds the step to encounter_eta / sqrt(the rate of kernel/encounter.h). */
typedef struct {
    double big_step, eta, encounter_eta;
} RungRule;

SHARED bool is_active(uint32_t rung, const Kick *kick)
{
    return rung >= kick->active_rung;
}

SHARED void give_kick(Motion *motion, const Force *force, const Kick *kick)
{
    double duration = kick->duration[motion->rung];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        motion->velocity[axis] += force->acceleration[axis] * duration;
}

SHARED void drift(Body *body, const Motion *motion, double duration)
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        body->position[axis] += motion->velocity[axis] * duration;
}

/* The first rung from this one that is short enough for the rate. */
SHARED uint32_t rung_for_encounters(float rate, const RungRule *rule, uint32_t rung)
{
    double step = rule->big_step / (double)(UINT32_C(1) << rung);
    double limit = rule->encounter_eta * rule->encounter_eta;
    for (double turn2 = step * step * rate; rung < RUNG_COUNT && turn2 > limit; rung++)
        turn2 /= 4;
    return rung;
}

/* Returns RUNG_COUNT if even the deepest rung is too long. */
SHARED uint32_t wanted_rung(const Body *body, const Force *force, const RungRule *rule, uint32_t active_rung)
{
    uint32_t rung = active_rung;
    double limit = rule->eta * rule->eta * body->softening;
    if (limit == 0)
        return rung;
    double step = rule->big_step / (double)(UINT32_C(1) << rung);
    double travel2 = step * step * step * step * acceleration2(force);
    for (; rung < RUNG_COUNT && travel2 > limit * limit; rung++)
        travel2 /= 16;
    return rung;
}

#endif
