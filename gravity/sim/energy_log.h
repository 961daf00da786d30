/* The .log file: comments that record the run, then rows of ChaNGa's 13 columns. */
#ifndef GRAVITY_SIM_ENERGY_LOG_H
#define GRAVITY_SIM_ENERGY_LOG_H

#include "io/units.h"
#include "math/tally.h"
#include "sim/command_line.h"
#include "sim/outputs.h"

#include <stdio.h>

/* In the input's units. In a comoving run they are a^2 times the physical ones, and the total is constant
 * by the equation of Layzer and Irvine. */
typedef struct {
    double expansion;
    double total, kinetic, potential, virial;
    double thermal;        /* this one is physical */
    double expansion_work; /* the integral of potential / a over a, since the input */
    double angular_momentum[3];
} Energies;

/* Its part in the total. */
double scaled_thermal(const Energies *energies);

/* `before` is those of the last step, or nullptr. */
Energies energies_of(const Tally *tally, const Units *units, double expansion, const Energies *before);

/* Where the log ended at a checkpoint. The rows' wall times make its last bytes those of one run only. */
typedef struct {
    uint64_t size; /* 0 for no mark */
    char tail[4096];
} LogMark;

typedef struct {
    FILE *file;
    Path path;
    LogMark mark;
} EnergyLog;

bool energy_log_holds(const Path *path, const LogMark *mark);

/* Drops what follows the mark, if there is one. On success, energy_log_close must follow. */
bool energy_log_open(EnergyLog *log, const Settings *settings, const CommandLine *command,
                     const Params *params, Failure *failure);
bool energy_log_row(EnergyLog *log, double time, const Energies *energies, double seconds, Failure *failure);
/* Sets the mark, once the log is on disk. */
bool energy_log_mark(EnergyLog *log, Failure *failure);
/* Takes and returns whether all went well, like file_close. */
bool energy_log_close(EnergyLog *log, bool ok, Failure *failure);

#endif
