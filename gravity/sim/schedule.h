/* Block time steps. A big step is a whole number of ticks, and a particle on rung r steps 2^-r of them at a
 * time, so steps meet exactly whatever the rounding of times. */
#ifndef GRAVITY_SIM_SCHEDULE_H
#define GRAVITY_SIM_SCHEDULE_H

#include "math/cosmology.h"
#include "math/timestep.h"

typedef uint64_t Tick;
#define TICKS_PER_BIG_STEP (UINT64_C(1) << DEEPEST_RUNG)

/* The shallowest rung whose steps meet at the tick. */
uint32_t active_rung(Tick tick);
/* When the next step ends, given the deepest rung that a particle took at `tick`. */
Tick next_tick(Tick tick, uint32_t deepest_rung);

typedef struct {
    Cosmology cosmology;
    Epoch start;
    double length;
} BigStep;

Epoch epoch_at(const BigStep *step, Tick tick);
Passage passage_between(const BigStep *step, Tick from, Tick to);

/* For each rung that is active at the tick, down to the deepest in use: the half step before the tick, which
 * closes a step, or the one after it, which opens the next. */
typedef enum { CLOSING = -1, OPENING = 1 } Half;
Kick half_kick(const BigStep *step, Tick tick, Half half, uint32_t deepest_rung);

#endif
