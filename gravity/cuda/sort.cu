/* What CUB does for the tree, in a file of its own because it is slow to compile. */
#include "cuda/launch.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

/* CUB's calls first say how much scratch they need. */
template <typename Call>
static void run_with_scratch(WhimStream *stream, const char *name, Room room, Call call)
{
    cudaStream_t native = (cudaStream_t)whim_stream_native(stream);
    size_t size = 0;
    cudaError_t status = call(nullptr, size, native);
    void *scratch = room_take(&room, size);
    if (status == cudaSuccess)
        status = call(scratch ? scratch : whim_stream_scratch(stream, size), size, native);
    whim_stream_launched(stream, name, status);
}

/* Needs no third copy of the keys, but may end in the originals. */
static void sort_to_and_fro(WhimStream *stream, const Scene *scene, uint32_t needless_bits)
{
    cub::DoubleBuffer<uint64_t> keys(scene->keys, scene->spare_keys);
    cub::DoubleBuffer<uint32_t> order(scene->order, scene->spare_order);
    run_with_scratch(stream, "sort", scene->room, [&](void *scratch, size_t &size, cudaStream_t native) {
        return cub::DeviceRadixSort::SortPairs(scratch, size, keys, order, scene->count, (int)needless_bits,
                                               3 * KEY_AXIS_BITS, native);
    });
    if (keys.Current() == scene->keys)
        whim_stream_copy(stream, scene->spare_keys, scene->keys, scene->count * sizeof(uint64_t));
    if (order.Current() == scene->order)
        whim_stream_copy(stream, scene->spare_order, scene->order, scene->count * sizeof(uint32_t));
}

void cuda_launch_sort(WhimStream *stream, const Scene *scene, uint32_t needless_bits)
{
    if (scene->room.size / 2 < scene->count * (sizeof(uint64_t) + sizeof(uint32_t))) {
        sort_to_and_fro(stream, scene, needless_bits);
        return;
    }
    run_with_scratch(stream, "sort", scene->room, [&](void *scratch, size_t &size, cudaStream_t native) {
        return cub::DeviceRadixSort::SortPairs(scratch, size, scene->keys, scene->spare_keys, scene->order,
                                               scene->spare_order, scene->count, (int)needless_bits,
                                               3 * KEY_AXIS_BITS, native);
    });
}

void cuda_launch_select(WhimStream *stream, const Scene *scene, uint32_t *count)
{
    run_with_scratch(stream, "select", scene->room, [&](void *scratch, size_t &size, cudaStream_t native) {
        return cub::DeviceSelect::Flagged(scratch, size, thrust::counting_iterator<uint32_t>(0), scene->marks,
                                          scene->order, count, scene->count, native);
    });
}
