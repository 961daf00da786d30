/* Launching, and a thread's place in its grid. */
#ifndef GRAVITY_CUDA_GRID_CUH
#define GRAVITY_CUDA_GRID_CUH

#include "cuda/launch.h"

#include <cooperative_groups.h>

#define ALL_LANES 0xffffffffU
#define BY_VALUE const __grid_constant__

enum { THREADS = 128, WARPS = THREADS / WARP };

SHARED uint32_t thread_number()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

SHARED uint32_t thread_total()
{
    return gridDim.x * blockDim.x;
}

SHARED uint32_t lane_number()
{
    return threadIdx.x % WARP;
}

SHARED uint32_t lanes_before(unsigned ballot)
{
    return __popc(ballot & ((1U << lane_number()) - 1));
}

SHARED void add_count(uint64_t *total, uint64_t count)
{
    if (lane_number() == 0 && count > 0)
        atomicAdd((unsigned long long *)total, (unsigned long long)count);
}

/* The whole warp gets the same `count` slots. */
SHARED uint32_t reserve_for_warp(uint32_t *counter, uint32_t count)
{
    return __shfl_sync(ALL_LANES, lane_number() == 0 ? reserve(counter, count) : 0, 0);
}

/* Takes a chain's next block: this lane's item, or NOWHERE past the end. */
SHARED uint32_t take_block(const Pass &pass, Chain *chain)
{
    uint32_t item =
        lane_number() < chain->count ? pass.items[(size_t)chain->head * WARP + lane_number()] : NOWHERE;
    if (chain->count > WARP)
        chain->head = pass.next_block[chain->head];
    chain->count -= LESSER(chain->count, (uint32_t)WARP);
    return item;
}

SHARED bool lists_are_full(const Scene &scene)
{
    return __ldcg(&scene.status->flags) & FLAG_LISTS_FULL;
}

static inline uint32_t blocks_for(size_t threads, uint32_t block_size = THREADS)
{
    return (uint32_t)((threads + block_size - 1) / block_size);
}

/* As many blocks as run at once, or fewer if `threads` need fewer. A process has one device. */
template <auto kernel>
static uint32_t resident_blocks(WhimStream *stream, size_t threads, int block_size = THREADS)
{
    static uint32_t cached;
    uint32_t most = __atomic_load_n(&cached, __ATOMIC_RELAXED);
    if (most == 0) {
        int device = 0, processors = 0, each = 0;
        whim_stream_native(stream);
        cudaGetDevice(&device);
        cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, block_size, 0);
        most = (uint32_t)(processors * each); /* on failure zero, which the launch reports */
        __atomic_store_n(&cached, most, __ATOMIC_RELAXED);
    }
    return LESSER(most, GREATER(blocks_for(threads, block_size), 1U));
}

template <auto kernel, typename... Arguments>
static void launch(WhimStream *stream, const char *name, uint32_t blocks, const Arguments &...arguments)
{
    kernel<<<blocks, THREADS, 0, (cudaStream_t)whim_stream_native(stream)>>>(arguments...);
    whim_stream_launched(stream, name, cudaGetLastError());
}

enum { LEVEL_THREADS = 256, MOST_LEVEL_BLOCKS = 256, CELLS_PER_LEVEL_THREAD = 4 };

/* For a kernel that goes through the tree's levels, with a barrier over the grid after each. Few blocks make
 * the barrier cheap. */
template <auto kernel, typename... Arguments>
static void launch_over_levels(WhimStream *stream, const char *name, size_t cells,
                               const Arguments &...arguments)
{
    void *pointers[] = {(void *)&arguments...};
    size_t threads = LESSER(cells / CELLS_PER_LEVEL_THREAD, (size_t)MOST_LEVEL_BLOCKS * LEVEL_THREADS);
    whim_stream_launched(stream, name,
                         cudaLaunchCooperativeKernel(
                             (const void *)kernel, resident_blocks<kernel>(stream, threads, LEVEL_THREADS),
                             LEVEL_THREADS, pointers, 0, (cudaStream_t)whim_stream_native(stream)));
}

/* Deals a level's cells out by warps across the blocks, so that a small level still uses many processors. */
template <typename Body> SHARED void for_cells_of(Level level, Body body)
{
    uint32_t first = (threadIdx.x / WARP * gridDim.x + blockIdx.x) * WARP + lane_number();
    for (uint32_t cell = level.begin + first; cell < level.end; cell += thread_total())
        body(cell);
    cooperative_groups::this_grid().sync();
}

#endif
