/* Kick-drift-kick leapfrog with block time steps. */
#ifndef GRAVITY_SIM_LEAPFROG_H
#define GRAVITY_SIM_LEAPFROG_H

#include "sim/settings.h"
#include "sim/system.h"

typedef struct {
    System *system;
    const Settings *settings;
    Epoch epoch; /* between big steps */
    /* Of the last evaluation. Between big steps all particles are in step, and it covers them all. */
    Tally tally;
} Leapfrog;

/* Finds the first forces and rungs, and moves nothing. */
bool leapfrog_start(Leapfrog *leapfrog, Failure *failure);
/* Instead, after a restart. */
bool leapfrog_resume(Leapfrog *leapfrog, Failure *failure);
bool leapfrog_big_step(Leapfrog *leapfrog, Failure *failure);

#endif
