/* A cache of kernels' attributes, and scratch for each block of a launch. Programs reach both through
 * <whimbrel/launch.cuh>; this is the part of it that the library compiles. Any worker may call. */
#ifndef WHIMBREL_KERNEL_H
#define WHIMBREL_KERNEL_H

#include <whimbrel/gpu.h>

typedef struct WhimKernelAttributes {
    int registers;            /* of a thread */
    int most_threads;         /* of a block */
    size_t local_bytes;       /* of a thread */
    size_t shared_bytes;      /* that the kernel declares */
    bool scratch_is_shared;   /* the scratch that was asked about fits beside those */
    uint32_t resident_blocks; /* that the whole device runs at once */
} WhimKernelAttributes;

/* Only the program's own CUDA runtime knows its kernels. Each of these returns a cudaError_t, and the library
 * calls one at a time. */
typedef struct WhimKernelQueries {
    /* Fills the first four fields. */
    int (*describe)(const void *function, WhimKernelAttributes *attributes);
    int (*allow_shared)(const void *function, size_t bytes);
    int (*blocks_per_processor)(const void *function, int threads, size_t shared_bytes, int *blocks);
} WhimKernelQueries;

typedef struct WhimKernel {
    const char *name;
    const void *function;
    const WhimKernelQueries *queries;
} WhimKernel;

/* For blocks of so many threads, each with `scratch_bytes` of scratch. Asks CUDA only the first time. */
WHIM_API WhimKernelAttributes whim_kernel_look_up(WhimStream *stream, const WhimKernel *kernel, int threads,
                                                  size_t scratch_bytes);

typedef struct WhimBlockScratch {
    char *global; /* block b's scratch is at global + b * stride; NULL if it is in shared memory */
    size_t stride;
    size_t shared_bytes; /* to launch with */
} WhimBlockScratch;

/* For the stream's next launch. It is apart from whim_stream_scratch, so a kernel may use both. */
WHIM_API WhimBlockScratch whim_kernel_scratch(WhimStream *stream, const WhimKernel *kernel, size_t blocks,
                                              size_t scratch_bytes);

#endif
