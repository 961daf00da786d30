/* The driver's state. */
#ifndef GRAVITY_SIM_RUN_H
#define GRAVITY_SIM_RUN_H

#include "io/finisher.h"
#include "sim/leapfrog.h"
#include "sim/progress.h"

typedef struct {
    const CommandLine *command;
    Params *params;
    Settings settings;
    SnapshotSource input; /* after a restart, only its header */
    System system;
    Leapfrog leapfrog;
    EnergyLog log;
    Progress progress;
    Finisher *finisher; /* of the latest snapshot, until it has been waited for */

    /* Wall seconds. The last two are 0 until this job has written a checkpoint. */
    double began, last_reached, load_seconds;
    double last_checkpoint, checkpoint_seconds;
} Run;

#endif
