/* The .log file: comments that record the run, then rows of ChaNGa's 13 columns. */
#ifndef GRAVITY_SIM_ENERGY_LOG_H
#define GRAVITY_SIM_ENERGY_LOG_H

#include "io/units.h"
#include "math/tally.h"
#include "sim/command_line.h"
#include "sim/outputs.h"

#include <stdio.h>

/* In the input's units. */
typedef struct {
    double total, kinetic, potential, virial;
    double angular_momentum[3];
} Energies;

Energies energies_of(const Tally *tally, const Units *units);

typedef struct {
    FILE *file;
    Path path;
} EnergyLog;

/* On success, energy_log_close must follow. */
bool energy_log_open(EnergyLog *log, const Settings *settings, const CommandLine *command,
                     const Params *params, Failure *failure);
bool energy_log_row(EnergyLog *log, double time, const Energies *energies, double seconds, Failure *failure);
/* Takes and returns whether all went well, like file_close. */
bool energy_log_close(EnergyLog *log, bool ok, Failure *failure);

#endif
