/* Runs the program once, through whimrun. */
#ifndef WHIM_HARNESS_RUN_H
#define WHIM_HARNESS_RUN_H

#include "harness/capture.h"
#include "harness/options.h"

/* How much of a stream's end a report shows, and how much standard output can be compared. */
enum { SHOWN_BYTES = 64 << 10, COMPARED_MIB = 64 };

typedef struct {
    int wait_status; /* whimrun's */
    bool overdue;
    int interruption; /* a signal that told whimtest to stop, or 0 */
    double seconds;
    Captured out, err;
    Captured leftovers; /* a line for each process that outlived its rank */
} Run;

/* Returns once the job has gone. Needs signals_take_over. */
Run run_program(const Options *options, const Setting *setting);
void run_free(Run *run);

#endif
