/* Judges runs, in the words that both reports use. */
#ifndef WHIM_HARNESS_RESULT_H
#define WHIM_HARNESS_RESULT_H

#include "harness/run.h"

typedef enum { PASSED, FAILED, SKIPPED, VERDICT_COUNT } Verdict;

/* All strings are printable UTF-8. Those that do not apply are NULL. */
typedef struct {
    size_t number; /* from 1 */
    Verdict verdict;
    double seconds;
    char *name;
    char *reason;    /* one line, unless the run passed */
    char *details;   /* lines about a failure, the last with the command that reruns it */
    char *out, *err; /* what a run printed, unless it passed */
} Result;

/* The first run that passed, which later ones must agree with. Starts zeroed. */
typedef struct {
    size_t number;
    Captured out;
} Reference;

/* Judges options->runs[index]. If that becomes the reference, its output moves there. */
Result result_judge(const Options *options, size_t index, Run *run, Reference *reference);
void result_free(Result *result);

#endif
