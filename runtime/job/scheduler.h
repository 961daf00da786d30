#ifndef WHIM_JOB_SCHEDULER_H
#define WHIM_JOB_SCHEDULER_H

#include "core/worker.h"

/* Runs messages until the handler of one sets *done. */
void scheduler_run(Worker *worker, const bool *done);

#endif
