/* Stands in for the kernel of a host with 4096 CPUs, of which the process may use four. */
#include "scenario.h"

#include <errno.h>
#include <sched.h>

enum { HOST_CPUS = 4096, ALLOWED = 4 };
static const int allowed[ALLOWED] = {0, CPU_SETSIZE, 2 * CPU_SETSIZE, HOST_CPUS - 1};

/* A bit for each of the allowed CPUs. */
static thread_local int64_t thread_cpus = (1 << ALLOWED) - 1;

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): these sets are longer than their type */
int sched_getaffinity(pid_t, size_t cpusetsize, cpu_set_t *cpuset)
{
    if (cpusetsize < CPU_ALLOC_SIZE(HOST_CPUS)) {
        errno = EINVAL;
        return -1;
    }
    CPU_ZERO_S(cpusetsize, cpuset);
    for (int index = 0; index < ALLOWED; index++)
        CPU_SET_S(allowed[index], cpusetsize, cpuset);
    return 0;
}

int sched_setaffinity(pid_t, size_t cpusetsize, const cpu_set_t *cpuset)
{
    thread_cpus = 0;
    for (int index = 0; index < ALLOWED; index++)
        thread_cpus |= CPU_ISSET_S(allowed[index], cpusetsize, cpuset) << index;
    return 0;
}
/* NOLINTEND(clang-analyzer-security.ArrayBound) */

static void each_allowed_core_gets_a_worker(void)
{
    EXPECT(whim_worker_count() == ALLOWED);
}

typedef struct {
    char unused;
} Probe;
WHIM_CHARE(Probe);

/* The test describes two nodes of two CPUs to hwloc. */
WHIM_METHOD(Probe, check_node, WhimNothing)
{
    EXPECT(thread_cpus == (whim_worker() < 2 ? 0x3 : 0xc));
}

static void workers_keep_to_their_nodes(void)
{
    whim_broadcast(whim_group(Probe), check_node, WHIM_NOTHING);
}

const Scenario scenarios[] = {
    SCENARIO(each_allowed_core_gets_a_worker),
    SCENARIO(workers_keep_to_their_nodes),
    {},
};
