/* Launching kernels on a WhimStream, for .cu files. `name` appears in reports of failures and must outlive
 * the work: use a literal. */
#ifndef WHIMBREL_LAUNCH_CUH
#define WHIMBREL_LAUNCH_CUH

#include <cuda_runtime.h>
#include <whimbrel/kernel.h>

namespace whim_detail
{

static inline int describe(const void *function, WhimKernelAttributes *attributes)
{
    cudaFuncAttributes found = {};
    cudaError_t status = cudaFuncGetAttributes(&found, function);
    attributes->registers = found.numRegs;
    attributes->most_threads = found.maxThreadsPerBlock;
    attributes->local_bytes = found.localSizeBytes;
    attributes->shared_bytes = found.sharedSizeBytes;
    return status;
}

static inline int allow_shared(const void *function, size_t bytes)
{
    return cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)bytes);
}

static inline int blocks_per_processor(const void *function, int threads, size_t shared_bytes, int *blocks)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

template <typename Function> static WhimKernel kernel_of(const char *name, Function *function)
{
    static constexpr WhimKernelQueries queries = {describe, allow_shared, blocks_per_processor};
    return {name, (const void *)function, &queries};
}

static inline size_t volume(dim3 shape)
{
    return size_t{shape.x} * shape.y * shape.z;
}

template <typename Function, typename... Arguments>
static void launch(WhimStream *stream, const char *name, Function *kernel, dim3 grid, dim3 block,
                   size_t shared_bytes, const Arguments &...arguments)
{
    if (volume(grid) == 0)
        return;
    kernel<<<grid, block, shared_bytes, (cudaStream_t)whim_stream_native(stream)>>>(arguments...);
    whim_stream_launched(stream, name, cudaGetLastError());
}

} // namespace whim_detail

/* Queues kernel(arguments...). A grid of no blocks queues nothing. */
template <typename Function, typename... Arguments>
static void whim_launch(WhimStream *stream, const char *name, Function *kernel, dim3 grid, dim3 block,
                        const Arguments &...arguments)
{
    whim_detail::launch(stream, name, kernel, grid, block, 0, arguments...);
}

/* Queues kernel(scratch, arguments...), whose first parameter is a WhimBlockScratch. Each block gets
 * `scratch_bytes` of shared memory if they fit, and otherwise of global memory that is the stream's own. */
template <typename Function, typename... Arguments>
static void whim_launch_with_scratch(WhimStream *stream, const char *name, Function *kernel, dim3 grid,
                                     dim3 block, size_t scratch_bytes, const Arguments &...arguments)
{
    WhimKernel known = whim_detail::kernel_of(name, kernel);
    WhimBlockScratch scratch = whim_kernel_scratch(stream, &known, whim_detail::volume(grid), scratch_bytes);
    whim_detail::launch(stream, name, kernel, grid, block, scratch.shared_bytes, scratch, arguments...);
}

template <typename Function>
static WhimKernelAttributes whim_kernel_attributes(WhimStream *stream, const char *name, Function *kernel,
                                                   int threads, size_t scratch_bytes = 0)
{
    WhimKernel known = whim_detail::kernel_of(name, kernel);
    return whim_kernel_look_up(stream, &known, threads, scratch_bytes);
}

/* In a kernel: this block's scratch, which is aligned to 16 bytes and not cleared. The same instructions
 * serve both kinds of memory, so they give the same bits. */
template <typename Item> __device__ __forceinline__ Item *whim_block_scratch(const WhimBlockScratch &scratch)
{
    static_assert(alignof(Item) <= 16, "block scratch is aligned to 16 bytes");
    extern __shared__ uint4 whim_shared_scratch[];
    size_t block = blockIdx.x + gridDim.x * (blockIdx.y + size_t{gridDim.y} * blockIdx.z);
    void *start = whim_shared_scratch;
    return static_cast<Item *>(scratch.global ? scratch.global + block * scratch.stride : start);
}

#endif
