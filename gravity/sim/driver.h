/* A simulation, from its input to its last snapshot. */
#ifndef GRAVITY_SIM_DRIVER_H
#define GRAVITY_SIM_DRIVER_H

#include "sim/command_line.h"

bool simulate(const CommandLine *command, Params *params, Failure *failure);

#endif
