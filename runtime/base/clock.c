#include "base/clock.h"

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

/* The thread may be descheduled between two readings, which can only make the difference smaller. */
Nanoseconds clock_to_wall_clock(void)
{
    Nanoseconds largest = INT64_MIN;
    for (int attempt = 0; attempt < 3; attempt++) {
        Nanoseconds difference = read_clock(CLOCK_REALTIME);
        difference -= clock_now();
        if (difference > largest)
            largest = difference;
    }
    return largest;
}

double whim_seconds(void)
{
    return (double)clock_now() / SECOND;
}
