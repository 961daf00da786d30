/* Compares the standard output of two runs. */
#ifndef WHIM_HARNESS_COMPARE_H
#define WHIM_HARNESS_COMPARE_H

#include "harness/capture.h"

/* Returns NULL if they agree, or lines of text about the first difference, for the caller to free. */
char *compare_outputs(const Captured *expected, const Captured *found, bool any_order);

#endif
