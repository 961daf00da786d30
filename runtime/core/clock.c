#include "core/clock.h"

#include <time.h>
#include <whimbrel/job.h>

static Nanoseconds read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

Nanoseconds clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

Nanoseconds clock_last_tick(void)
{
    return read_clock(CLOCK_MONOTONIC_COARSE);
}

double whim_seconds(void)
{
    return (double)clock_now() / SECOND;
}
