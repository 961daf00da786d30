/* Brings together what a snapshot says of its units, box and cosmology, and what the parameters say. */
#ifndef GRAVITY_SIM_AGREEMENT_H
#define GRAVITY_SIM_AGREEMENT_H

#include "io/snapshot.h"
#include "sim/params.h"

constexpr uint64_t NCHILADA_FORMAT = 6; /* as iBinaryOutput */

/* The sides are 0 for open boundaries. */
bool params_box(const Params *params, double sides[3], Failure *failure);

/* Sets the frame from the parameters, leaving the other numbers as they are. */
bool follow_parameters(SnapshotHeader *header, const Params *params, Failure *failure);

/* Parameters that the user left out get the input's values. Then the input's frame and softening follow the
 * parameters, and its particles are read in their units. */
bool agree_on_input(SnapshotSource *input, Params *params, Failure *failure);

#endif
