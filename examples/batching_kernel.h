#ifndef EXAMPLES_BATCHING_KERNEL_H
#define EXAMPLES_BATCHING_KERNEL_H

#include <whimbrel/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces each number by the Collatz steps that take it to 1. */
void launch_count_steps(WhimStream *stream, int64_t *numbers, size_t count);

#ifdef __cplusplus
}
#endif

#endif
