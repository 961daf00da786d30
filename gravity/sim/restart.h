/* Setting up a run from a checkpoint, with what the user has changed since. */
#ifndef GRAVITY_SIM_RESTART_H
#define GRAVITY_SIM_RESTART_H

#include "sim/run.h"

/* Reads the checkpoint, adds its parameters to the run's, and resolves the settings. */
bool restart_prepare(Run *run, Failure *failure);

#endif
