/* Ends a job whose messages never arrive. Quiescence cannot: its waves use the network that has failed, and a
 * rank that does not answer them may only be busy. So a thread in each process compares counts with the
 * others through the launcher. It sleeps, and says nothing while its process has work. */
#ifndef WHIM_JOB_LOOKOUT_H
#define WHIM_JOB_LOOKOUT_H

#include "net/fabric.h"

/* Both are collective, and run while no worker does. In between, nobody else may use the bootstrap. With a
 * limit of 0 seconds the job is never ended. */
void lookout_open(Bootstrap *bootstrap, Fabric *fabric, uint64_t limit_seconds);
void lookout_close(void);

/* From now on this process may be busy with things that do not count as work. Any thread, also without a
 * lookout. */
void lookout_stand_down(void);

#endif
