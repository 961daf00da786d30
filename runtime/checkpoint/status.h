/* Reporting the failure of a checkpoint or a restart. */
#ifndef WHIM_CHECKPOINT_STATUS_H
#define WHIM_CHECKPOINT_STATUS_H

#include <whimbrel/checkpoint.h>

typedef WhimCheckpointStatus Status;

/* Both keep only the first failure, and return false. */
[[gnu::format(printf, 2, 3)]] bool status_fail(Status *status, const char *format, ...);
/* "cannot ACTION PATH: " and what errno says. */
bool status_fail_on(Status *status, const char *action, const char *path);

#endif
