/* How closely forces are computed. */
#ifndef GRAVITY_SIM_PRECISION_H
#define GRAVITY_SIM_PRECISION_H

#include "math/outlook.h"
#include "math/tally.h"
#include "math/timestep.h"

/* An evaluation is repeated if more than one in this many of its particles were misjudged. */
constexpr uint64_t ACTIVE_PER_MISJUDGED = 200;

/* In solver units. A period of 0 stands for open boundaries. */
Outlook outlook_for(double period, double total_mass, uint64_t count);
/* Chooses the next evaluation's grade from the last one's tally. Only one of all particles lowers it. */
void outlook_revise(Outlook *outlook, double period, const Kick *kick, const Tally *tally);

#endif
