/* The kernels of the scenarios that run both on a card (kernels.cu) and on the test device (fake_kernels.c).
 * Each reports its launch under its own name. */
#ifndef TESTS_GPU_KERNELS_H
#define TESTS_GPU_KERNELS_H

#include <whimbrel/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Squares each value in place. `count` is not zero. */
void launch_square(WhimStream *stream, int64_t *values, size_t count);
/* Keeps the stream busy for some milliseconds, so that the host gets ahead of it. */
void launch_dawdle(WhimStream *stream);
/* The same for about half as long. */
void launch_brief_dawdle(WhimStream *stream);
/* A block reverses each row of `length` values, through its scratch. */
void launch_reverse(WhimStream *stream, int64_t *rows, size_t blocks, size_t length);
WhimKernelAttributes attributes_of_reverse(WhimStream *stream, size_t length);
/* Faults when it runs. */
void launch_wild_write(WhimStream *stream);
/* Is refused at once. */
void launch_oversized(WhimStream *stream);

/* The device memory that no pool or process holds. */
size_t free_device_bytes(WhimStream *stream);

#ifdef __cplusplus
}
#endif

#endif
