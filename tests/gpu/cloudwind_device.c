/* The cloudwind example on the test device, which runs the CPU's loops as its kernels. */
#include "../../examples/cloudwind/driver.h"
#include "../../examples/cloudwind/kernels.h"
#include "test_device.h"

#define LATE_KERNEL(name, Job)                                    \
    static void run_##name(const void *job)                       \
    {                                                             \
        cpu_kernels.name(nullptr, job);                           \
    }                                                             \
    static void launch_##name(WhimStream *stream, const Job *job) \
    {                                                             \
        test_launch(stream, run_##name, job);                     \
    }

LATE_KERNEL(fill, Fill)
LATE_KERNEL(cut, Cut)
LATE_KERNEL(sweep, Sweep)
LATE_KERNEL(digest, Digest)

const Kernels gpu_kernels = {launch_fill, launch_cut, launch_sweep, launch_digest};

int main(int argc, char **argv)
{
    return test_device_run(argc, argv, drive);
}
