/* Supervises a job from start to finish. */
#ifndef WHIM_LAUNCHER_JOB_H
#define WHIM_LAUNCHER_JOB_H

#include "launcher/options.h"

#include <sys/types.h>

/* Returns whimrun's exit status, once every descendant has gone. Needs signals_take_over, and a process
 * with no other children, whose parent is `launcher`. */
int job_run(const Options *options, pid_t launcher);

#endif
