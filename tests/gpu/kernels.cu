#include "kernels.h"

#include <whimbrel/job.h>
#include <whimbrel/launch.cuh>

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

__global__ void reverse(WhimBlockScratch scratch, int64_t *rows, size_t length)
{
    /* Shared memory of its own, which the scratch must not overlap. */
    __shared__ unsigned last;
    if (threadIdx.x == 0)
        last = length - 1;
    int64_t *copy = whim_block_scratch<int64_t>(scratch);
    int64_t *row = rows + blockIdx.x * length;
    for (size_t i = threadIdx.x; i < length; i += blockDim.x)
        copy[i] = row[i];
    __syncthreads();
    for (size_t i = threadIdx.x; i < length; i += blockDim.x)
        row[i] = copy[last - i];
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
    whim_launch(stream, "square", square, blocks, threads_per_block, values, count);
}

void launch_dawdle(WhimStream *stream)
{
    whim_launch(stream, "dawdle", dawdle, 1, 1, 10'000'000);
}

void launch_brief_dawdle(WhimStream *stream)
{
    whim_launch(stream, "dawdle", dawdle, 1, 1, 5'000'000);
}

void launch_reverse(WhimStream *stream, int64_t *rows, size_t blocks, size_t length)
{
    whim_launch_with_scratch(stream, "reverse", reverse, blocks, threads_per_block, length * sizeof *rows,
                             rows, length);
}

WhimKernelAttributes attributes_of_reverse(WhimStream *stream, size_t length)
{
    return whim_kernel_attributes(stream, "reverse", reverse, threads_per_block, length * sizeof(int64_t));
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
    whim_launch(stream, "oversized", dawdle, 1, 1 << 16, 0);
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
