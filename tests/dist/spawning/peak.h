/* How much memory a scenario needs, in the process that needs most. */
#ifndef TESTS_DIST_SPAWNING_PEAK_H
#define TESTS_DIST_SPAWNING_PEAK_H

#include <stdint.h>

/* A sanitizer's own memory would count. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { PEAK_IS_MEASURABLE = false };
#else
enum { PEAK_IS_MEASURABLE = true };
#endif

/* From the driver. Waits for quiescence, and returns the largest growth of a process's peak resident memory
 * since the first call, or 0 if that is not measurable. */
int64_t peak_growth_mebibytes(void);

#endif
