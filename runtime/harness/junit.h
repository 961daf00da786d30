/* The JUnit XML report: a suite for the program, with a case for each run. */
#ifndef WHIM_HARNESS_JUNIT_H
#define WHIM_HARNESS_JUNIT_H

#include "harness/result.h"

typedef struct Junit Junit;

/* Opens the file at once, so that a bad path costs no runs. Exits with USAGE_STATUS if it cannot. */
Junit *junit_begin(const char *path, const char *program);
void junit_add(Junit *junit, const Result *result);
/* Writes and frees the report. `why_stopped` is NULL if every run was made. Says why if it returns false. */
bool junit_end(Junit *junit, const size_t tally[VERDICT_COUNT], const char *why_stopped);

#endif
