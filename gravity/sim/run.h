/* The driver's state. */
#ifndef GRAVITY_SIM_RUN_H
#define GRAVITY_SIM_RUN_H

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

    /* Wall seconds. The last two are 0 until this job has written a checkpoint. */
    double began, last_reached, load_seconds;
    double last_checkpoint, checkpoint_seconds;
} Run;

#endif
