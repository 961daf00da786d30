/* What the engines tell the driver about a command. */
#ifndef GRAVITY_KERNEL_REPORT_H
#define GRAVITY_KERNEL_REPORT_H

#include "math/tally.h"

/* Where a back end fuses phases, the later one holds their time. */
typedef enum {
    PHASE_DRIFT,
    PHASE_SORT,
    PHASE_TREE,
    PHASE_MOMENTS,
    PHASE_REMOTE, /* moving particles, and pruning trees for other processes */
    PHASE_WALK,
    PHASE_FAR,
    PHASE_NEAR,
    PHASE_KICK,
    PHASE_NEAREST, /* the general search for neighbours */
    PHASE_DENSITY,
    PHASE_PRESSURE,
    PHASE_COUNT
} Phase;

typedef struct {
    uint64_t pairs, cell_cell, cell_particle;
} Interactions;

SHARED void interactions_add(Interactions *into, const Interactions *from)
{
    into->pairs += from->pairs;
    into->cell_cell += from->cell_cell;
    into->cell_particle += from->cell_particle;
}

/* In pairs. The constant stands for what is not counted leaf by leaf: the sort, the tree and the far field.
 */
SHARED uint64_t work_of(uint64_t particles, uint64_t pairs, uint64_t cell_particle)
{
    enum { PAIRS_PER_PARTICLE = 600, PAIRS_PER_CELL_PARTICLE = 8 };
    return PAIRS_PER_PARTICLE * particles + pairs + PAIRS_PER_CELL_PARTICLE * cell_particle;
}

/* In bytes. */
typedef struct {
    uint64_t particles, outlines, trees; /* sent to other processes */
    uint64_t device_data;                /* of all mail, what did not pass through the engines' host memory */
    uint64_t streamed;                   /* copied to and from the windows of a run that spills */
} Traffic;

SHARED void traffic_add(Traffic *into, const Traffic *from)
{
    into->particles += from->particles;
    into->outlines += from->outlines;
    into->trees += from->trees;
    into->device_data += from->device_data;
    into->streamed += from->streamed;
}

/* Counts are sums over the processes, and times are the slowest one's. Each report covers the work since
 * the one before it. */
typedef struct {
    Tally tally;
    Interactions interactions;
    uint64_t requests, launches; /* requests for forces, and the batches that served them */
    uint64_t work, busiest_work; /* of all processes, and of one */
    Traffic traffic;
    uint64_t allocations; /* from CUDA; on a CPU, of stores */
    double seconds[PHASE_COUNT];
    double summed_seconds; /* of all phases and processes */
} Report;

#endif
