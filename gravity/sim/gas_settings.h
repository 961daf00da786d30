/* What the gas parameters come to, once the input is known. */
#ifndef GRAVITY_SIM_GAS_SETTINGS_H
#define GRAVITY_SIM_GAS_SETTINGS_H

#include "sim/settings.h"

bool evolves_gas(const Params *params, const SnapshotHeader *input);
/* Follows settings_resolve. The gas parameters of a run without gas physics may be anything. */
bool settings_resolve_gas(Settings *settings, const Params *params, const SnapshotSource *input,
                          Failure *failure);

#endif
