/* Ends a job that has stalled, with a report of who waits for what. */
#ifndef WHIM_CORE_STALL_H
#define WHIM_CORE_STALL_H

#include "core/survey.h"
#include "net/port.h"

#include <whimbrel/callback.h>

enum { STALL_SECONDS_FOR_AN_ANSWER = 10 };

/* On the driver's worker, whose scheduler must run on to gather the report. */
void stall_report(Worker *worker);

/* What one worker has to say. */
typedef struct StallNotes StallNotes;

/* These are for the functions in stall.c's table of reporters. The first adds a line. */
[[gnu::format(printf, 2, 3)]] void stall_note(StallNotes *notes, const char *format, ...);
void stall_name_callback(char *name, size_t size, WhimCallback callback);
void stall_note_round(StallNotes *notes, const char *reducer, uint64_t serial, WhimCallback done,
                      int64_t size, int64_t collected, int64_t expected);

/* Writes the worker's lines. */
void stall_answer(Worker *worker, FILE *out);
/* What this process has exchanged with another. Any thread. */
PeerCounts stall_counts_with(int rank);

extern const Survey stall_survey;

#endif
