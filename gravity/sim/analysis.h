/* Densities and halos, as the driver sees them (doc/solver.md). Both leave a note about each particle with
 * the pieces, for the next write. */
#ifndef GRAVITY_SIM_ANALYSIS_H
#define GRAVITY_SIM_ANALYSIS_H

#include "halos/catalogue.h"
#include "sim/system.h"

/* At the end of a big step. Returns false if some value had to be cut off to fit a float. */
bool system_measure_densities(System *system, uint64_t particle_count, uint32_t neighbours);

/* After a decomposition, on the CPU. The length and the results are in solver units. */
Catalogue system_find_halos(System *system, uint64_t particle_count, double linking_length,
                            uint64_t least_members);
bool system_write_halo_numbers(System *system, const char *path, const ArrayLayout *layout, Failure *failure);

#endif
