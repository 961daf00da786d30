#ifndef EXAMPLES_BATCHING_KERNEL_H
#define EXAMPLES_BATCHING_KERNEL_H

#include <whimbrel/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Counts the Collatz steps that take each number to 1. */
void launch_count_steps(WhimStream *stream, const int64_t *numbers, int64_t *results, size_t count);

#ifdef __cplusplus
}
#endif

#endif
