/* How much memory a scenario needs, in the process that needs most. */
#ifndef TESTS_DIST_SPAWNING_PEAK_H
#define TESTS_DIST_SPAWNING_PEAK_H

#include <stdint.h>

/* From the driver. Waits for quiescence, and returns the largest growth of a process's peak resident memory
 * since the first call, which returns 0. Under a sanitizer, whose own memory would count, it is always 0. */
int64_t peak_growth_mebibytes(void);

#endif
