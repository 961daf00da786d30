/* Decides which round a contribution belongs to. A member counts the rounds of its own collection itself.
 * Those of a section or a sparse array are counted at its home, which puts its contributions back in order
 * first. */
#ifndef WHIM_COLLECTIVE_CONTRIBUTION_H
#define WHIM_COLLECTIVE_CONTRIBUTION_H

#include "object/shard.h"

/* Both take over a STEP_CONTRIBUTION. The second is for one whose turn has come. */
void contribution_handle(Worker *worker, Shard *shard, Message *message);
void contribution_count(Worker *worker, Message *message);

#endif
