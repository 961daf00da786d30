/* Sums and bounds over each family of a snapshot, with the same bits for any number of threads. */
#ifndef GRAVITY_TOOLS_CENSUS_H
#define GRAVITY_TOOLS_CENSUS_H

#include "io/snapshot.h"

typedef struct {
    double low, high;
} Interval;

typedef struct {
    double mass, kinetic_energy;
    double moment[3], momentum[3]; /* the sums of m x and m v */
    Interval masses, softenings, positions[3];
    Interval densities, temperatures; /* meaningless but for gas */
} Census;

/* One for each family, then one for all. */
bool census_take(const SnapshotSource *source, Census censuses[FAMILY_COUNT + 1], Failure *failure);

#endif
