/* Launching, and a thread's place in its grid. */
#ifndef GRAVITY_CUDA_GRID_CUH
#define GRAVITY_CUDA_GRID_CUH

#include "cuda/launch.h"
#include "kernel/request.h"

#include <whimbrel/launch.cuh>

#define ALL_LANES 0xffffffffU
#define BY_VALUE const __grid_constant__

constexpr int THREADS = 128, WARPS = THREADS / WARP;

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

/* In loads of 16 bytes, which the compiler would split where the fields' types change. */
template <typename Record> SHARED Record load_whole(const Record *from)
{
    uint4 parts[sizeof(Record) / sizeof(uint4)];
    UNROLL
    for (size_t part = 0; part < sizeof(Record) / sizeof(uint4); part++)
        parts[part] = ((const uint4 *)from)[part];
    Record record;
    memcpy(&record, parts, sizeof record);
    return record;
}

SHARED unsigned union_of_lanes(unsigned bits)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(ALL_LANES, bits);
#else
    for (int distance = 1; distance < WARP; distance *= 2)
        bits |= __shfl_xor_sync(ALL_LANES, bits, distance);
    return bits;
#endif
}

/* Of values that are not negative, whose bits then have their order. */
SHARED float least_of_lanes(float value)
{
#if __CUDA_ARCH__ >= 800
    return __uint_as_float(__reduce_min_sync(ALL_LANES, __float_as_uint(value)));
#else
    for (int distance = 1; distance < WARP; distance *= 2)
        value = fminf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
#endif
}

SHARED void add_count(uint64_t *total, uint64_t count)
{
    if (lane_number() == 0 && count > 0)
        add_to_total(total, count);
}

/* The whole warp gets the same `count` slots. */
SHARED uint32_t reserve_for_warp(uint32_t *counter, uint32_t count)
{
    return __shfl_sync(ALL_LANES, lane_number() == 0 ? reserve(counter, count) : 0, 0);
}

/* The lanes that join get consecutive places. */
SHARED void enqueue(const Pass &pass, Queue queue, bool joins, uint32_t cell)
{
    unsigned ballot = __ballot_sync(ALL_LANES, joins);
    if (ballot == 0)
        return;
    uint32_t first = reserve_for_warp(&pass.counters->added[queue].value, __popc(ballot));
    if (joins)
        pass.queues[queue][first + lanes_before(ballot)] = cell;
}

/* For a queue that an earlier kernel has filled. The whole warp gets the same cell, or NOWHERE at the end. */
SHARED uint32_t dequeue(const Pass &pass, Queue queue)
{
    uint32_t place = reserve_for_warp(&pass.counters->taken[queue].value, 1);
    return place < pass.counters->added[queue].value ? pass.queues[queue][place] : NOWHERE;
}

/* For kernels after the walk. */
SHARED bool walk_is_complete(const Scene &scene)
{
    return cell_count(&scene) > 0 && !(scene.status->flags & FLAG_LISTS_FULL);
}

typedef enum { TIER_CROWN, TIER_TRUNK, TIER_BRANCH } Tier;

/* What lies above the root counts as crown. */
SHARED Tier tier_of(const Scene &scene, uint32_t index)
{
    if (index == NOWHERE || is_in_crown(&scene.tree.cells[index], index))
        return TIER_CROWN;
    return scene.tree.cells[index].count > BRANCH_CAPACITY ? TIER_TRUNK : TIER_BRANCH;
}

/* In a pass over remote trees, most branches leave no source for their children to judge. The walk stops at
 * such a quiet branch, whose local expansion then acts on its particles (quiet.cu). The cells within it keep
 * these lists. */
#define UNWALKED (Lists{{{NOWHERE, 0}}})

SHARED bool is_unwalked(List cell_cell)
{
    static_assert(CELL_CELL == 0);
    return cell_cell.first == NOWHERE;
}

SHARED Local *local_of(const Pass &pass, uint32_t cell)
{
    return (Local *)pass.locals + cell;
}

SHARED void add_parts(Pull *total, const Pull *parts, uint32_t slices, uint32_t stride)
{
    for (uint32_t part = 0; part < slices; part++) {
        const Pull pull = parts[part * stride];
        *total = {{total->along[0] + pull.along[0], total->along[1] + pull.along[1],
                   total->along[2] + pull.along[2]},
                  total->depth + pull.depth};
    }
}

/* The blocks that a processor must hold at once. Higher orders want more registers. */
#define BLOCKS_AT_ONCE(standard) BY_GRADE(GRADE, standard, (standard) * 2 / 3, 1)

static inline uint32_t blocks_for(size_t threads, uint32_t block_size = THREADS)
{
    return (uint32_t)((threads + block_size - 1) / block_size);
}

/* As many blocks as run at once, or fewer if `threads` need fewer. */
template <auto kernel>
static uint32_t resident_blocks(WhimStream *stream, size_t threads, int block_size = THREADS,
                                size_t scratch_bytes = 0)
{
    uint32_t most =
        whim_kernel_attributes(stream, "a kernel of the solver", kernel, block_size, scratch_bytes)
            .resident_blocks;
    return LESSER(most, GREATER(blocks_for(threads, block_size), 1U));
}

template <auto kernel, int block_size = THREADS, typename... Arguments>
static void launch(WhimStream *stream, const char *name, uint32_t blocks, const Arguments &...arguments)
{
    whim_launch(stream, name, kernel, blocks, block_size, arguments...);
}

#endif
