/* The work on a whole block. cpu.c loops over the cells, and gpu.cu gives each a thread. */
#ifndef CLOUDWIND_KERNELS_H
#define CLOUDWIND_KERNELS_H

#include "sweep.h"

#include <whimbrel/gpu.h>

/* Each runs at once on the CPU, where the stream is NULL, and in stream order on a GPU. */
typedef struct {
    void (*fill)(WhimStream *stream, const Fill *fill);
    void (*cut)(WhimStream *stream, const Cut *cut);
    void (*sweep)(WhimStream *stream, const Sweep *sweep);
    void (*digest)(WhimStream *stream, const Digest *digest);
} Kernels;

#ifdef __cplusplus
extern "C" const Kernels gpu_kernels;
#else
extern const Kernels cpu_kernels;
[[gnu::weak]] extern const Kernels gpu_kernels; /* absent from a build without CUDA */
#endif

#endif
