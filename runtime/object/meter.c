#include "object/meter.h"

#include "base/hash.h"

constexpr Nanoseconds COST_OF_A_TIMING = MICROSECOND;
constexpr Nanoseconds MOST_DEBT = 1000 * COST_OF_A_TIMING;
constexpr Nanoseconds MOST_CREDIT = SECOND;
enum { CALLS_PER_SAMPLE = 32 };

Nanoseconds meter_charge(Meter *meter, uint32_t method, Nanoseconds start, Nanoseconds end)
{
    Nanoseconds duration = end - start;
    uint64_t bit = UINT64_C(1) << method % 64;
    bool is_sample = meter->quick_methods & bit;
    /* A slow call says nothing about those that were skipped, so it counts only for itself. */
    int64_t weight = is_sample && duration < CALLS_PER_SAMPLE * COST_OF_A_TIMING ? CALLS_PER_SAMPLE : 1;
    meter->debt += weight * (COST_OF_A_TIMING - duration);
    if (meter->debt < MOST_DEBT) {
        *meter = (Meter){.debt = meter->debt > -MOST_CREDIT ? meter->debt : -MOST_CREDIT};
        return weight * duration;
    }
    meter->debt = MOST_DEBT;
    /* The gaps are random, so that they cannot fall in step with the order of the elements. */
    if (is_sample || !meter->quick_methods)
        meter->calls_to_skip = (uint32_t)(hash_mix((uint64_t)start) % (2 * CALLS_PER_SAMPLE - 1));
    meter->quick_methods |= bit;
    return weight * duration;
}
