#include "kernels.h"

#include <whimbrel/job.h>

namespace
{

constexpr unsigned threads_per_block = 256;

__global__ void square(int64_t *values, size_t count)
{
    size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (i < count)
        values[i] *= values[i];
}

__global__ void dawdle(long long cycles)
{
    long long start = clock64();
    while (clock64() - start < cycles) {
    }
}

__global__ void wild_write(int *target)
{
    *target = 1;
}

cudaStream_t native(WhimStream *stream)
{
    return static_cast<cudaStream_t>(whim_stream_native(stream));
}

} // namespace

void launch_square(WhimStream *stream, int64_t *values, size_t count)
{
    unsigned blocks = (count + threads_per_block - 1) / threads_per_block;
    square<<<blocks, threads_per_block, 0, native(stream)>>>(values, count);
    whim_stream_launched(stream, "square", cudaGetLastError());
}

void launch_dawdle(WhimStream *stream)
{
    dawdle<<<1, 1, 0, native(stream)>>>(10'000'000);
    whim_stream_launched(stream, "dawdle", cudaGetLastError());
}

void launch_wild_write(WhimStream *stream)
{
    /* The delay lets the host queue its notification first, so that only the watchdog can see the fault. */
    dawdle<<<1, 1, 0, native(stream)>>>(200'000'000);
    wild_write<<<1, 1, 0, native(stream)>>>(nullptr);
    whim_stream_launched(stream, "wild_write", cudaGetLastError());
}

void launch_oversized(WhimStream *stream)
{
    dawdle<<<1, 1 << 16, 0, native(stream)>>>(0);
    whim_stream_launched(stream, "oversized", cudaGetLastError());
}

size_t free_device_bytes(WhimStream *stream)
{
    size_t free_bytes = 0, total_bytes = 0;
    native(stream); /* makes the device current */
    cudaError_t status = cudaMemGetInfo(&free_bytes, &total_bytes);
    if (status != cudaSuccess)
        whim_abort("cannot ask for the free memory: %s", cudaGetErrorString(status));
    return free_bytes;
}
