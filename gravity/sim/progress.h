/* What a run says on standard output. */
#ifndef GRAVITY_SIM_PROGRESS_H
#define GRAVITY_SIM_PROGRESS_H

#include "sim/energy_log.h"
#include "sim/system.h"

void print_banner(const Settings *settings, const SnapshotHeader *input, const System *system);
void print_idle_notes(const Params *params);
/* Once the input is loaded. */
void print_input_notes(const Settings *settings, const System *system);

typedef struct {
    uint64_t step;
    Energies initial, latest;
    double step_seconds;
    double pace; /* the wall seconds of a recent step with its outputs; 0 until there is one */
    bool has_spilled;
} Progress;

void print_spill_note(Progress *progress, const Effort *effort);
void print_step(const Settings *settings, const Progress *progress, const Effort *effort);
void print_stop(const Settings *settings, uint64_t step, const char *cause);
void print_summary(const Settings *settings, const Progress *progress, double seconds);

/* For scripts: "timing KIND" and then name=value pairs. `effort` may be nullptr. */
void print_timing(const Settings *settings, const char *kind, uint64_t step, double seconds,
                  const Effort *effort);

#endif
