/* The driver of a build without CUDA: it never finds a device. */
#include "gpu/driver.h"

enum { NOT_BUILT = 1 };

static const char *describe(int)
{
    return "Whimbrel was built without CUDA";
}

static int count_devices(int *count)
{
    *count = 0;
    return NOT_BUILT;
}

const GpuDriver gpu_built_in_driver = {.describe = describe, .count_devices = count_devices};
