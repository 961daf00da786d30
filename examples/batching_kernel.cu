#include "batching_kernel.h"

#include <whimbrel/launch.cuh>

static __global__ void count_steps(const int64_t *numbers, int64_t *results, size_t count)
{
    size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (i >= count)
        return;
    int64_t steps = 0;
    for (int64_t n = numbers[i]; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)
        steps++;
    results[i] = steps;
}

void launch_count_steps(WhimStream *stream, const int64_t *numbers, int64_t *results, size_t count)
{
    whim_launch(stream, "count_steps", count_steps, (count + 255) / 256, 256, numbers, results, count);
}
