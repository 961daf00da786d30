/* Ends a job that has stalled, with a report of who waits for what. */
#ifndef WHIM_JOB_STALL_H
#define WHIM_JOB_STALL_H

#include "job/survey.h"
#include "net/port.h"

enum { STALL_SECONDS_FOR_AN_ANSWER = 10 };

/* On the driver's worker, whose scheduler must run on to gather the report. */
void stall_report(Worker *worker);

/* Writes the worker's lines. */
void stall_answer(Worker *worker, FILE *out);
/* What this process has exchanged with another. Any thread. */
PeerCounts stall_counts_with(int rank);

extern const Survey stall_survey;

#endif
