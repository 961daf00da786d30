/* The report on standard output, in the Test Anything Protocol. Each call flushes. */
#ifndef WHIM_HARNESS_TAP_H
#define WHIM_HARNESS_TAP_H

#include "harness/result.h"

void tap_begin(const char *program, size_t run_count);
void tap_add(const Result *result);
/* `why_stopped` is NULL if every run was made. */
void tap_end(const size_t tally[VERDICT_COUNT], const char *why_stopped);

#endif
