/* The program's main function, which runs the scheduler whenever it waits. */
#ifndef WHIM_JOB_DRIVER_H
#define WHIM_JOB_DRIVER_H

#include "core/worker.h"

/* Returns the driver's status. The job ends once the scheduler has run the work that is left. */
int driver_run(Worker *worker, int argc, char **argv, int (*driver)(int argc, char **argv));

#endif
