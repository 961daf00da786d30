/* Stands in for the kernel of a host with 4096 CPUs, of which the process may use three. */
#include "scenario.h"

#include <errno.h>
#include <sched.h>

enum { HOST_CPUS = 4096 };

int sched_getaffinity(WHIM_UNUSED pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
    if (cpusetsize < CPU_ALLOC_SIZE(HOST_CPUS)) {
        errno = EINVAL;
        return -1;
    }
    CPU_ZERO_S(cpusetsize, cpuset);
    CPU_SET_S(0, cpusetsize, cpuset);
    CPU_SET_S(CPU_SETSIZE, cpusetsize, cpuset);
    CPU_SET_S(HOST_CPUS - 1, cpusetsize, cpuset);
    return 0;
}

static void each_allowed_core_gets_a_worker(void)
{
    EXPECT(whim_worker_count() == 3);
}

const Scenario scenarios[] = {SCENARIO(each_allowed_core_gets_a_worker), {0}};
