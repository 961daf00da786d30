/* How closely a periodic box's forces are computed. */
#ifndef GRAVITY_SIM_PRECISION_H
#define GRAVITY_SIM_PRECISION_H

#include "math/outlook.h"
#include "math/tally.h"

/* An evaluation is repeated if more than one in this many of its particles were misjudged. */
constexpr uint64_t ACTIVE_PER_MISJUDGED = 200;

/* In solver units. A period of 0 stands for open boundaries. */
Outlook outlook_for(double period, double total_mass, uint64_t count);
/* Chooses the next evaluation's grade from the last one's tally. */
void outlook_revise(Outlook *outlook, const Tally *tally);

#endif
