/* Measures the load of one array's methods on one worker.
 *
 * Reading the clock twice can take longer than a method. So methods earn credit with the time that they take,
 * and each timing spends some. Once none is left, the methods that have proved quick are timed only now and
 * then, and count for the calls between. One slow call earns full timing for a long while. */
#ifndef WHIM_OBJECT_METER_H
#define WHIM_OBJECT_METER_H

#include "base/clock.h"

/* It starts zeroed. */
typedef struct {
    Nanoseconds debt;       /* negative while there is credit */
    uint64_t quick_methods; /* a bit for each number modulo 64 */
    uint32_t calls_to_skip;
} Meter;

static inline bool meter_skips(Meter *meter, uint32_t method)
{
    if (meter->calls_to_skip == 0 || !(meter->quick_methods >> method % 64 & 1))
        return false;
    meter->calls_to_skip--;
    return true;
}

/* For a call that was not skipped. Returns the time that it counts for. */
Nanoseconds meter_charge(Meter *meter, uint32_t method, Nanoseconds start, Nanoseconds end);

#endif
