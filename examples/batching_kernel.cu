#include "batching_kernel.h"

static __global__ void count_steps(int64_t *numbers, size_t count)
{
    size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (i >= count)
        return;
    int64_t steps = 0;
    for (int64_t n = numbers[i]; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)
        steps++;
    numbers[i] = steps;
}

void launch_count_steps(WhimStream *stream, int64_t *numbers, size_t count)
{
    cudaStream_t native = static_cast<cudaStream_t>(whim_stream_native(stream));
    count_steps<<<(count + 255) / 256, 256, 0, native>>>(numbers, count);
    whim_stream_launched(stream, "count_steps", cudaGetLastError());
}
