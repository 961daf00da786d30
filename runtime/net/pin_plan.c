#include "net/pin_plan.h"

#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <whimbrel/job.h>

static void require(bool done)
{
    if (!done)
        whim_abort("hwloc cannot place the workers: %s", strerror(errno));
}

static hwloc_bitmap_t new_bitmap(void)
{
    hwloc_bitmap_t bitmap = hwloc_bitmap_alloc();
    require(bitmap != NULL);
    return bitmap;
}

hwloc_bitmap_t bitmap_of_cpu(int cpu)
{
    hwloc_bitmap_t bitmap = new_bitmap();
    require(hwloc_bitmap_only(bitmap, cpu) == 0);
    return bitmap;
}

hwloc_bitmap_t bitmap_of_cpus(const cpu_set_t *bits, size_t size)
{
    hwloc_bitmap_t bitmap = new_bitmap();
    require(hwloc_bitmap_from_ulongs(bitmap, size / sizeof(unsigned long), (const unsigned long *)bits) == 0);
    return bitmap;
}

void machine_free(Machine *machine)
{
    hwloc_bitmap_free(machine->kin);
    for (int rank = 0; rank < machine->rank_count; rank++)
        hwloc_bitmap_free(machine->masks[rank]);
    free(machine->masks);
    free(machine->card_views);
}

static int machine_cpu_count(const Machine *machine)
{
    hwloc_bitmap_t all = new_bitmap();
    for (int rank = 0; rank < machine->rank_count; rank++)
        require(hwloc_bitmap_or(all, all, machine->masks[rank]) == 0);
    int count = hwloc_bitmap_weight(all);
    hwloc_bitmap_free(all);
    return count;
}

int machine_cpus_per_rank(const Machine *machine)
{
    return MAX(1, machine_cpu_count(machine) / MAX(1, machine->rank_count));
}

/* The ranks with exactly this rank's mask divide it between them. */
typedef struct {
    hwloc_const_bitmap_t mask;
    int rank_count, own;
    bool disputed; /* another rank's mask covers a part of it */
} Team;

static Team team_of(const Machine *machine)
{
    Team team = {.mask = machine->masks[machine->own]};
    for (int rank = 0; rank < machine->rank_count; rank++) {
        bool equal = hwloc_bitmap_isequal(machine->masks[rank], team.mask);
        team.rank_count += equal;
        team.own += equal && rank < machine->own;
        team.disputed |= !equal && hwloc_bitmap_intersects(machine->masks[rank], team.mask);
    }
    return team;
}

bool machine_is_crowded(const Machine *machine, int worker_count)
{
    Team team = team_of(machine);
    return machine->rank_count * worker_count > machine_cpu_count(machine) ||
           team.rank_count * worker_count > hwloc_bitmap_weight(team.mask);
}

static int core_depth(hwloc_topology_t topology)
{
    return hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
}

static int cores_within(hwloc_topology_t topology, hwloc_const_bitmap_t cpus)
{
    return (int)hwloc_get_nbobjs_inside_cpuset_by_depth(topology, cpus, core_depth(topology));
}

static hwloc_obj_t thread_of_core(hwloc_topology_t topology, int core, int thread)
{
    hwloc_const_bitmap_t cpus = hwloc_get_obj_by_depth(topology, core_depth(topology), core)->cpuset;
    return hwloc_get_obj_inside_cpuset_by_type(topology, cpus, HWLOC_OBJ_PU, thread);
}

/* Takes the first thread of every core, then the second, and so on. Of a round that is not needed whole, it
 * takes evenly spaced cores. hwloc_distrib would double up on cores where their threads differ in number. */
static hwloc_bitmap_t choose_threads(hwloc_topology_t topology, int wanted)
{
    hwloc_bitmap_t chosen = new_bitmap();
    int core_count = (int)hwloc_get_nbobjs_by_depth(topology, core_depth(topology));
    for (int round = 0; wanted > 0; round++) {
        int64_t offered = 0, seen = 0;
        for (int core = 0; core < core_count; core++)
            offered += thread_of_core(topology, core, round) != NULL;
        for (int core = 0; core < core_count && offered; core++) {
            hwloc_obj_t thread = thread_of_core(topology, core, round);
            if (thread && seen++ * wanted % offered < wanted)
                require(hwloc_bitmap_set(chosen, thread->os_index) == 0);
        }
        wanted -= (int)offered;
    }
    return chosen;
}

bool plan_cores(hwloc_topology_t topology, const Machine *machine, int worker_count, hwloc_bitmap_t *plan)
{
    Team team = team_of(machine);
    int wanted = team.rank_count * worker_count;
    if (team.disputed || hwloc_topology_restrict(topology, team.mask, 0) != 0 ||
        wanted > hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU))
        return false;
    hwloc_bitmap_t chosen = choose_threads(topology, wanted);
    for (int worker = 0; worker < worker_count; worker++) {
        hwloc_obj_t thread = hwloc_get_obj_inside_cpuset_by_type(topology, chosen, HWLOC_OBJ_PU,
                                                                 team.own * worker_count + worker);
        plan[worker] = bitmap_of_cpu((int)thread->os_index);
    }
    hwloc_bitmap_free(chosen);
    return true;
}

static hwloc_const_bitmap_t node_around(hwloc_topology_t topology, hwloc_const_bitmap_t thread)
{
    hwloc_obj_t holder = hwloc_get_obj_covering_cpuset(topology, thread);
    while (holder->parent && !holder->memory_arity)
        holder = holder->parent;
    return holder->cpuset;
}

static bool nodes_are_worth_keeping_to(hwloc_topology_t topology, int worker_count)
{
    hwloc_const_bitmap_t all = hwloc_topology_get_topology_cpuset(topology);
    bool several = false;
    for (hwloc_obj_t thread = NULL; (thread = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, thread));) {
        hwloc_const_bitmap_t node = node_around(topology, thread->cpuset);
        if (cores_within(topology, node) < 2)
            return false;
        several |= !hwloc_bitmap_isequal(node, all);
    }
    return several && worker_count >= cores_within(topology, all);
}

bool plan_nodes(hwloc_topology_t topology, const Machine *machine, int worker_count, hwloc_bitmap_t *plan)
{
    Team team = team_of(machine);
    if (hwloc_topology_restrict(topology, team.mask, 0) != 0 ||
        !nodes_are_worth_keeping_to(topology, team.rank_count * worker_count) ||
        !plan_cores(topology, machine, worker_count, plan))
        return false;
    for (int worker = 0; worker < worker_count; worker++)
        require(hwloc_bitmap_copy(plan[worker], node_around(topology, plan[worker])) == 0);
    return true;
}
