/* The launches in the .cu files. Each queues its kernels on the stream and reports them to it. */
#ifndef GRAVITY_CUDA_LAUNCH_H
#define GRAVITY_CUDA_LAUNCH_H

#include "kernel/scene.h"
#include "kernel/table.h"

#include <whimbrel/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { WARP = 32 };

/* A list of source cells, in chained blocks of WARP. */
typedef struct {
    uint32_t head, count;
} Chain;

/* What the walk leaves for each target cell: a chain for each of the first verdicts. */
enum { CHAINS = CELL_PARTICLE + 1 };
typedef struct __attribute__((aligned(16))) {
    Chain by_verdict[CHAINS];
} Chains;

typedef struct __attribute__((aligned(16))) {
    float terms[(TERMS + 3) / 4 * 4];
} Local;

/* Each has a cache line of its own, because all warps add to them at once. */
typedef struct {
    uint32_t blocks __attribute__((aligned(128)));
    uint32_t leaves __attribute__((aligned(128)));
    uint32_t next_siblings __attribute__((aligned(128)));
    uint32_t next_leaf __attribute__((aligned(128)));
} Counters;

/* Device memory for one pass of gravity. */
typedef struct {
    Counters *counters; /* zeroed */
    uint32_t *walked;   /* zeroed; set once a cell that wants forces has its chains */
    Chains *chains;     /* zeroed */
    Local *locals;
    uint32_t *leaves; /* those that want forces, the shallow and costly ones first */
    uint32_t *items, *next_block;
    uint32_t block_capacity; /* SPARE_BLOCKS more take what is written once the rest are full */
} Pass;

/* A warp reserves this many blocks at a time. */
enum { SPARE_BLOCKS = 8 };

/* Returns NULL, or why the kernels cannot run on this device. */
const char *cuda_check_kernels(WhimStream *stream);
void cuda_launch_kernel(WhimStream *stream, Kernel kernel, const Scene *scene, uint32_t count);
void cuda_launch_sort(WhimStream *stream, const Scene *scene);
void cuda_launch_walk(WhimStream *stream, const Scene *scene, const Pass *pass);
void cuda_launch_far(WhimStream *stream, const Scene *scene, const Pass *pass);
void cuda_launch_near(WhimStream *stream, const Scene *scene, const Pass *pass);

#ifdef __cplusplus
}
#endif

#endif
