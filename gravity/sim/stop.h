/* Why a run may have to end before its last step. */
#ifndef GRAVITY_SIM_STOP_H
#define GRAVITY_SIM_STOP_H

#include "sim/run.h"

#define STOP_FILE_NAME "STOP"

typedef enum { STOP_NONE, STOP_FILE, STOP_SIGNAL, STOP_WALL_TIME } StopCause;

/* From now on SIGTERM, to any process, only asks for a stop. */
void stop_catch_signals(const System *system);
/* At the end of a big step. */
StopCause stop_cause(const Run *run);
const char *stop_cause_name(StopCause cause);

#endif
