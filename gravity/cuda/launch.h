/* The launches in the .cu files. Each queues its kernels on the stream and reports them to it. */
#ifndef GRAVITY_CUDA_LAUNCH_H
#define GRAVITY_CUDA_LAUNCH_H

#include "kernel/scene.h"
#include "kernel/table.h"

#include <whimbrel/gpu.h>

#ifdef __cplusplus
extern "C" {
#endif

constexpr int WARP = 32;

/* Below the crown (kernel/request.h) comes the trunk, and then the branches: cells of at most this many
 * particles. */
enum { BRANCH_CAPACITY = 256 };

/* Source cells, as a run of a pass's items. */
typedef struct {
    uint32_t first, count;
} List;

/* What the walk leaves for each target cell: a list for each of the first verdicts. */
enum { LISTS = CELL_PARTICLE + 1 };
typedef struct __attribute__((aligned(16))) {
    List by_verdict[LISTS];
} Lists;

/* Each has a cache line of its own, because all warps add to them at once. */
typedef struct __attribute__((aligned(128))) {
    uint32_t value;
} Counter;

/* Cells that wait for a kernel. */
typedef enum {
    QUEUE_TASKS,        /* zeroed; the walk adds to it as it goes */
    QUEUE_BRANCHES,     /* the largest cells below the trunk, other than leaves */
    QUEUE_HUGE_LEAVES,  /* with so many pairs that one warp would hold up the rest */
    QUEUE_HEAVY_LEAVES, /* with so many that they must start first */
    QUEUE_LIGHT_LEAVES,
    /* Those of the leaves above that have a list of multipoles for their particles. */
    QUEUE_LONG_WIDE_LEAVES,
    QUEUE_SHORT_WIDE_LEAVES,
    QUEUES
} Queue;

typedef struct {
    Counter added[QUEUES], taken[QUEUES];
    Counter tasks_done, cells_expanded;
    uint64_t items __attribute__((aligned(128)));
} Counters;

/* Device memory for one pass of gravity. Cells that want no forces have no lists and no local expansion. */
typedef struct {
    Counters *counters; /* zeroed */
    uint32_t *queues[QUEUES];
    Lists *lists;
    void *locals;
    uint32_t *items, item_capacity;
} Pass;

/* Copies of the source leaves that a stretch's pairs need (fetch.cu). Its cells have only links and counts.
 */
typedef struct {
    uint32_t *body_count, *names; /* zeroed */
    uint32_t slots, body_capacity;
    Forest copies;
} Depot;

/* At least as many as the leaves, or the pairs of siblings, that a pass may walk. */
static inline uint32_t pass_leaves(const Scene *scene)
{
    return (END_OF_CELLS(scene) - scene->stretch.cells.begin + 1) / 2;
}

/* The walk's warps take room for their lists in regions of at least this many items. */
enum { REGION_ITEMS = 512, MOST_WALKERS = 4096 };

static inline uint32_t walkers_for(const Scene *scene)
{
    uint32_t count = IS_STREAMED(scene) ? scene->stage.end - scene->stage.begin : scene->count;
    return LESSER(count / (BRANCH_CAPACITY / 2) + 1, (uint32_t)MOST_WALKERS);
}

/* Returns NULL, or why the kernels cannot run on this device. */
const char *cuda_check_kernels(WhimStream *stream);
void cuda_launch_kernel(WhimStream *stream, Kernel kernel, const Scene *scene, uint32_t count);
void cuda_launch_sort(WhimStream *stream, const Scene *scene, uint32_t needless_bits);
void cuda_launch_select(WhimStream *stream, const Scene *scene, uint32_t *count);
void cuda_launch_walk(WhimStream *stream, const Scene *scene, const Pass *pass);
void cuda_launch_fetch(WhimStream *stream, const Scene *scene, const Pass *pass, const Depot *depot);

typedef void SceneLaunch(WhimStream *stream, const Scene *scene);
typedef void PassLaunch(WhimStream *stream, const Scene *scene, const Pass *pass);
SceneLaunch cuda_launch_summarise_standard, cuda_launch_summarise_fine, cuda_launch_summarise_precise;
SceneLaunch cuda_launch_lattice_sum_single, cuda_launch_lattice_sum_double;
SceneLaunch cuda_launch_lattice_pull_single, cuda_launch_lattice_pull_double;
PassLaunch cuda_launch_far_standard, cuda_launch_far_fine, cuda_launch_far_precise;
PassLaunch cuda_launch_near_standard, cuda_launch_near_fine, cuda_launch_near_precise;
PassLaunch cuda_launch_quiet_standard, cuda_launch_quiet_fine, cuda_launch_quiet_precise;
PassLaunch cuda_launch_wide_standard, cuda_launch_wide_fine, cuda_launch_wide_precise;

#ifdef __cplusplus
}
#endif

#endif
