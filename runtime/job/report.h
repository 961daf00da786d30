/* Brings every worker's profile to rank 0 at the end of the job, for the statistics and the trace. */
#ifndef WHIM_JOB_REPORT_H
#define WHIM_JOB_REPORT_H

#include "job/survey.h"

/* On rank 0, just before the driver starts. */
void report_open(const Options *options);

/* On the driver's worker, once no work is left. Ends by stopping the workers. */
void report_gather(Worker *worker);

extern const Survey report_survey;

#endif
