/* What the driver tells the engine about a substep. */
#ifndef GRAVITY_MATH_TIMESTEP_H
#define GRAVITY_MATH_TIMESTEP_H

#include "math/particle.h"

/* Particles on `active_rung` or deeper are active; each gains acceleration x duration[its rung]. */
typedef struct {
    uint32_t active_rung;
    double duration[RUNG_COUNT];
} Kick;

/* An active particle takes the first rung, not above the active one, whose step big_step / 2^rung is at
 * most eta sqrt(softening / |a|). With eta = 0 or no softening, any step will do. */
typedef struct {
    double big_step, eta;
} RungRule;

#endif
