/* What a run says on standard output. */
#ifndef GRAVITY_SIM_PROGRESS_H
#define GRAVITY_SIM_PROGRESS_H

#include "sim/energy_log.h"
#include "sim/system.h"

void print_banner(const Settings *settings, const TipsyHeader *input, const System *system);
void print_step(const Settings *settings, uint64_t step, double time, const Energies *now,
                const Energies *initial, const Effort *effort, double seconds);
void print_summary(const Settings *settings, const Energies *now, const Energies *initial, double seconds);

/* For scripts: "timing KIND" and then name=value pairs. `effort` may be NULL. */
void print_timing(const Settings *settings, const char *kind, uint64_t step, double seconds,
                  const Effort *effort);

#endif
