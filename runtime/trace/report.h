/* Brings every worker's profile to rank 0 at the end of the job, for the statistics and the trace. */
#ifndef WHIM_TRACE_REPORT_H
#define WHIM_TRACE_REPORT_H

#include "core/survey.h"

/* On rank 0, just before the driver starts. */
void report_open(const Options *options);

/* Ends by stopping the workers. */
extern const Survey report_survey;

#endif
