/* The sort, in a file of its own because CUB is slow to compile. */
#include "cuda/launch.h"

#include <cub/device/device_radix_sort.cuh>

void cuda_launch_sort(WhimStream *stream, const Scene *scene)
{
    cudaStream_t native = (cudaStream_t)whim_stream_native(stream);
    size_t size = 0;
    auto sort = [&](void *scratch) {
        return cub::DeviceRadixSort::SortPairs(scratch, size, scene->keys, scene->spare_keys, scene->order,
                                               scene->spare_order, scene->count, 0, 3 * KEY_AXIS_BITS,
                                               native);
    };
    cudaError_t status = sort(NULL);
    if (status == cudaSuccess)
        status = sort(whim_stream_scratch(stream, size));
    whim_stream_launched(stream, "sort", status);
}
