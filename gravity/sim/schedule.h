/* Block time steps. A big step is a whole number of ticks, and a particle on rung r steps 2^-r of them at a
 * time, so steps meet exactly whatever the rounding of times. */
#ifndef GRAVITY_SIM_SCHEDULE_H
#define GRAVITY_SIM_SCHEDULE_H

#include "math/timestep.h"

typedef uint64_t Tick;
#define TICKS_PER_BIG_STEP (UINT64_C(1) << DEEPEST_RUNG)

/* The shallowest rung whose steps meet at the tick. */
uint32_t active_rung(Tick tick);
/* When the next step ends, given the deepest rung that a particle took at `tick`. */
Tick next_tick(Tick tick, uint32_t deepest_rung);

double duration_between(Tick from, Tick to, double big_step);
/* Half a step for each rung that is active at the tick: the same closes the old step and opens the new. */
Kick half_kick(Tick tick, double big_step);

#endif
