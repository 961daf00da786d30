#include "batching_kernel.h"

#include <whimbrel/launch.cuh>

static __global__ void negate(const int64_t *values, int64_t *results, size_t count)
{
    size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (i < count)
        results[i] = -values[i];
}

void launch_negate(WhimStream *stream, const int64_t *values, int64_t *results, size_t count)
{
    whim_launch(stream, "negate", negate, (count + 255) / 256, 256, values, results, count);
}

void launch_bare(WhimStream *stream, int64_t *value, int64_t launches, bool with_host_function)
{
    cudaStream_t native = static_cast<cudaStream_t>(whim_stream_native(stream));
    for (int64_t launch = 0; launch < launches; launch++) {
        negate<<<1, 1, 0, native>>>(value, value, 1);
        if (with_host_function)
            cudaLaunchHostFunc(native, [](void *) {}, nullptr);
    }
    whim_stream_launched(stream, "negate", cudaGetLastError());
}
