/* Chooses CPUs for a process's workers. Each rank of a machine plans for itself, and their plans fit
 * together. A worker never leaves its rank's mask, so cpusets and the bindings of mpirun and srun hold. */
#ifndef WHIM_NET_PIN_PLAN_H
#define WHIM_NET_PIN_PLAN_H

#include "base/cpus.h"

#include <hwloc.h>

typedef struct {
    int rank;
    uint64_t cards; /* equal for those that see the same GPUs */
} CardView;

/* The ranks of the job that run on the same cores as this one. */
typedef struct Machine {
    hwloc_bitmap_t *masks; /* the CPUs that each may use, in rank order */
    int rank_count;
    int own; /* this rank's position among them */
    CardView *card_views;
    hwloc_bitmap_t kin; /* the numbers of those that are also in its container, under its user */
} Machine;

hwloc_bitmap_t bitmap_of_cpu(int cpu);
hwloc_bitmap_t bitmap_of_cpus(const cpu_set_t *bits, size_t size);
void machine_free(Machine *machine);
/* An equal share of those that the ranks may use between them, and at least 1. */
int machine_cpus_per_rank(const Machine *machine);
/* Whether workers outnumber CPUs, on the machine or within this rank's mask. */
bool machine_is_crowded(const Machine *machine, int worker_count);

/* Each fills `plan` with a new bitmap for every worker, or returns false and leaves it alone. */

/* A hardware thread each: spread over the machine, a rank's side by side, and a core's second thread used
 * last. Fails if the workers would have to share. Narrows the topology. */
bool plan_cores(hwloc_topology_t topology, const Machine *machine, int worker_count, hwloc_bitmap_t *plan);
/* The NUMA node of that hardware thread. Fails unless the job has a worker for every core in the mask, which
 * loads the nodes evenly whatever other jobs do, and unless every node offers several cores. */
bool plan_nodes(hwloc_topology_t topology, const Machine *machine, int worker_count, hwloc_bitmap_t *plan);

#endif
