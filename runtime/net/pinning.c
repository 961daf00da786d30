#include "net/pinning.h"

#include "base/layout.h"
#include "base/memory.h"
#include "net/pin_plan.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <whimbrel/job.h>

static struct {
    CpuMask process;
    CpuMask *workers;          /* NULL if they are not pinned */
    hwloc_topology_t topology; /* NULL until a plan needs it */
    pthread_attr_t usual_thread_attributes;
} pinned;

static thread_local const CpuMask *own_mask;

static void bind_thread(const CpuMask *mask)
{
    /* The cpuset may have shrunk since the plan was made, which is no reason to lose the job. */
    if (sched_setaffinity(0, mask->size, mask->bits) != 0)
        fprintf(stderr, "whimbrel: rank %d: cannot pin a worker: %s\n", layout.rank, strerror(errno));
}

void pinning_enter(int worker)
{
    own_mask = pinned.workers ? &pinned.workers[worker] : NULL;
    pinning_resume();
}

void pinning_suspend(void)
{
    if (own_mask)
        bind_thread(&pinned.process);
}

void pinning_resume(void)
{
    if (own_mask)
        bind_thread(own_mask);
}

/* Reading the topology takes longer than all the rest of a lone process's start-up. */
static bool may_have_several_nodes(void)
{
    if (getenv("HWLOC_SYNTHETIC") || getenv("HWLOC_XMLFILE"))
        return true;
    char nodes[32];
    FILE *file = fopen("/sys/devices/system/node/has_cpu", "re");
    bool several = file && fgets(nodes, sizeof nodes, file) && strpbrk(nodes, ",-");
    if (file)
        fclose(file);
    return several;
}

static bool load_topology(void)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return false;
    /* This one would visit every CPU in turn, waiting for those that are busy. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(topology) == 0)
        pinned.topology = topology;
    else
        hwloc_topology_destroy(topology);
    return pinned.topology != NULL;
}

static bool plan_from_topology(PinMode mode, const Machine *machine, hwloc_bitmap_t *plan)
{
    hwloc_topology_t topology;
    if ((!pinned.topology && !load_topology()) || hwloc_topology_dup(&topology, pinned.topology) != 0)
        return false;
    bool planned =
        (mode == PIN_CORES ? plan_cores : plan_nodes)(topology, machine, layout.worker_count, plan);
    hwloc_topology_destroy(topology);
    return planned;
}

static void plan_from_list(const char *list, const Machine *machine, hwloc_bitmap_t *plan)
{
    int needed = machine->rank_count * layout.worker_count;
    if (cpu_list_at(list, needed - 1) < 0)
        whim_abort("WHIM_PIN is '%s', too short a list for the %d workers on this host", list, needed);
    for (int worker = 0; worker < layout.worker_count; worker++) {
        int cpu = cpu_list_at(list, machine->own * layout.worker_count + worker);
        if (!hwloc_bitmap_isset(machine->masks[machine->own], cpu))
            whim_abort("WHIM_PIN gives worker %d CPU %d, which this process may not use", worker, cpu);
        plan[worker] = bitmap_of_cpu(cpu);
    }
}

static bool make_plan(const char *pin, const Machine *machine, hwloc_bitmap_t *plan)
{
    PinMode mode = pin_mode(pin);
    if (mode == PIN_LIST) {
        plan_from_list(pin, machine, plan);
        return true;
    }
    if (mode == PIN_NONE || (mode == PIN_AUTO && !may_have_several_nodes()))
        return false;
    return plan_from_topology(mode, machine, plan);
}

hwloc_bitmap_t pinning_cpus_of(const Options *options, const Machine *machine, int position)
{
    Machine theirs = *machine;
    theirs.own = position;
    hwloc_bitmap_t *plan = memory_zeroed((size_t)layout.worker_count, sizeof(hwloc_bitmap_t));
    bool planned = make_plan(options->pin, &theirs, plan);
    hwloc_bitmap_t cpus = bitmap_of_cpu(0);
    hwloc_bitmap_copy(cpus, planned ? plan[0] : machine->masks[position]);
    for (int worker = 0; planned && worker < layout.worker_count; worker++) {
        hwloc_bitmap_or(cpus, cpus, plan[worker]);
        hwloc_bitmap_free(plan[worker]);
    }
    free(plan);
    return cpus;
}

static CpuMask mask_of(hwloc_const_bitmap_t bitmap)
{
    size_t words = (size_t)hwloc_bitmap_nr_ulongs(bitmap);
    CpuMask mask = {memory_zeroed(words, sizeof(unsigned long)), words * sizeof(unsigned long)};
    hwloc_bitmap_to_ulongs(bitmap, words, (unsigned long *)mask.bits);
    return mask;
}

static void leave_pin_in_child(void)
{
    if (own_mask)
        sched_setaffinity(0, pinned.process.size, pinned.process.bits);
    own_mask = NULL;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, leave_pin_in_child);
}

/* New threads and forked processes would inherit a worker's mask. This gives them the process's instead. */
static void free_descendants(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_attr_t attributes;
    if (pthread_getattr_default_np(&pinned.usual_thread_attributes) ||
        pthread_getattr_default_np(&attributes) ||
        pthread_attr_setaffinity_np(&attributes, pinned.process.size, pinned.process.bits) ||
        pthread_setattr_default_np(&attributes))
        whim_abort("cannot set the mask of new threads");
    pthread_attr_destroy(&attributes);
}

static void show(int worker, hwloc_const_bitmap_t cpus, bool is_pinned)
{
    char list[1024];
    hwloc_bitmap_list_snprintf(list, sizeof list, cpus);
    fprintf(stderr, "whimbrel: rank %d: worker %d is %s CPU %s\n", layout.rank, worker,
            is_pinned ? "pinned to" : "free on", list);
}

void pinning_open(const Options *options, const Machine *machine)
{
    hwloc_bitmap_t *plan = memory_zeroed((size_t)layout.worker_count, sizeof(hwloc_bitmap_t));
    bool planned = make_plan(options->pin, machine, plan);
    if (!planned && pin_mode(options->pin) == PIN_CORES)
        fprintf(stderr, "whimbrel: rank %d: not pinning, because its workers cannot each have a CPU\n",
                layout.rank);
    for (int worker = 0; worker < layout.worker_count && options->show_pinning; worker++)
        show(worker, planned ? plan[worker] : machine->masks[machine->own], planned);
    if (planned) {
        pinned.process = mask_of(machine->masks[machine->own]);
        pinned.workers = memory_zeroed((size_t)layout.worker_count, sizeof *pinned.workers);
        for (int worker = 0; worker < layout.worker_count; worker++) {
            pinned.workers[worker] = mask_of(plan[worker]);
            hwloc_bitmap_free(plan[worker]);
        }
        free_descendants();
    }
    free(plan);
}

void pinning_close(void)
{
    if (pinned.topology)
        hwloc_topology_destroy(pinned.topology);
    pinned.topology = NULL;
    if (!pinned.workers)
        return;
    pinning_suspend();
    own_mask = NULL;
    pthread_setattr_default_np(&pinned.usual_thread_attributes);
    pthread_attr_destroy(&pinned.usual_thread_attributes);
    for (int worker = 0; worker < layout.worker_count; worker++)
        free(pinned.workers[worker].bits);
    free(pinned.workers);
    free(pinned.process.bits);
    pinned.workers = NULL;
}
