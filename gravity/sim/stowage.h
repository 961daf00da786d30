/* Getting the particles out of the engines for a checkpoint, and back in after a restart. */
#ifndef GRAVITY_SIM_STOWAGE_H
#define GRAVITY_SIM_STOWAGE_H

#include "sim/system.h"

/* A checkpoint goes between these two, at the end of a big step, and packs the system. */
void system_stow(System *system);
void system_unstow(System *system);
void system_pack(WhimPacker *packer, System *system);
/* For a system that was unpacked, these two take the place of system_start and of the first evaluation. With
 * as many processes as before, the engines are then just as they were. */
bool system_restart(System *system, DeviceChoice device, double tolerance, int64_t piece_count,
                    Failure *failure);
void system_resume(System *system, double tolerance);

#endif
