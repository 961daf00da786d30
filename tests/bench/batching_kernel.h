#ifndef TESTS_BENCH_BATCHING_KERNEL_H
#define TESTS_BENCH_BATCHING_KERNEL_H

#include <whimbrel/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

void launch_negate(WhimStream *stream, const int64_t *values, int64_t *results, size_t count);
/* What a program without a batcher would queue. Neither delivers a result or goes through the library. */
void launch_bare(WhimStream *stream, int64_t *value, int64_t launches, bool with_host_function);

#ifdef __cplusplus
}
#endif

#endif
