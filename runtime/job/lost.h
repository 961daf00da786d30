/* The report of a job whose messages do not arrive. Each process prints its own part, without the network. */
#ifndef WHIM_JOB_LOST_H
#define WHIM_JOB_LOST_H

#include "job/survey.h"
#include "net/bootstrap.h"

/* Collective, on a thread that is no worker. Ends the job. */
[[noreturn]] void lost_messages_report(Bootstrap *bootstrap, double seconds_at_rest, bool messages_missing);

extern const Survey lost_messages_survey;

#endif
