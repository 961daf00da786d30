/* The names of a run's outputs, and whether it may write them. */
#ifndef GRAVITY_SIM_OUTPUTS_H
#define GRAVITY_SIM_OUTPUTS_H

#include "sim/settings.h"

#define CHECKPOINT_SUFFIX ".chk"

typedef struct {
    char text[PATH_MAX];
} Path;

/* With one of snapshot_suffixes. */
Path snapshot_path(const Settings *settings, uint64_t step, const char *suffix);
Path log_path(const Settings *settings);
Path checkpoint_path(const Settings *settings);

/* Finds at the start what would otherwise fail or do harm hours later. `param_path` may be nullptr. */
bool outputs_check(const Settings *settings, const char *param_path, Failure *failure);
/* The same for one step's files, which may have appeared since the start. */
bool outputs_check_step(const Settings *settings, const char *param_path, uint64_t step, Failure *failure);
/* Each kill in the middle of a snapshot would otherwise cost its size for good. The run must hold its log's
 * lock, which shows that nobody is still writing them. */
void outputs_remove_drafts(const Settings *settings);

#endif
