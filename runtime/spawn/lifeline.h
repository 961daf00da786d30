/* How seeds reach other processes. A worker has a lifeline to the worker of the same index 1, 2, 4, ... ranks
 * further on. Each starts out asking for seeds, without a message. A gift answers the request, and the
 * receiver renews it when it runs low. So there are no more requests than gifts: a job that has no seeds to
 * spare sends nothing, and requests can count as work. */
#ifndef WHIM_SPAWN_LIFELINE_H
#define WHIM_SPAWN_LIFELINE_H

#include "core/worker.h"

/* After the worker has taken a seed from `source`, its own queue or another's: answers requests with what is
 * left there, or renews its own. Only in a job of several processes. */
void lifelines_tend(Worker *worker, SeedQueue *source);
/* Takes note of a seed that came as a message. */
void lifelines_receive(Worker *worker, Message *seed);
void lifelines_handle_request(Worker *worker, Message *message);

#endif
