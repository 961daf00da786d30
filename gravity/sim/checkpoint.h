/* A run's checkpoints, between big steps. */
#ifndef GRAVITY_SIM_CHECKPOINT_H
#define GRAVITY_SIM_CHECKPOINT_H

#include "sim/run.h"

bool checkpoint_is_due(const Run *run);
bool checkpoint_write(Run *run, Failure *failure);
/* Fills in what the run was when it stopped, but for its settings, of which only the timeline is kept. The
 * parameters go to `stored`. */
bool checkpoint_read(Run *run, const char *directory, Params *stored, Failure *failure);

#endif
