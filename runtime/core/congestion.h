/* Each cycle of waits raises an allowance, so chares that call themselves to produce more could outrun their
 * workers' consumption for ever. After a cycle the worker is therefore congested: it sets such calls aside,
 * and runs the rest, until its backlogs have drained. */
#ifndef WHIM_CORE_CONGESTION_H
#define WHIM_CORE_CONGESTION_H

#include "core/worker.h"

/* Nothing wakes a worker when its backlogs have drained, so it only naps. */
constexpr Nanoseconds CONGESTED_NAP = 200 * MICROSECOND;

void congestion_begin(Worker *worker);

/* These two are for a congested worker. The first returns whether it has kept a message for this same worker.
 * The second may end the congestion. */
bool congestion_set_aside(Worker *worker, Message *message);
void congestion_review(Worker *worker);

#endif
