#include "core/clock.h"

#include <time.h>
#include <whimbrel/job.h>

Nanoseconds clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

double whim_seconds(void)
{
    return (double)clock_now() / SECOND;
}
