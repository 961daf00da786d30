#ifndef WHIM_BASE_CLOCK_H
#define WHIM_BASE_CLOCK_H

#include <stdint.h>

typedef int64_t Nanoseconds;

constexpr Nanoseconds MICROSECOND = 1000;
constexpr Nanoseconds MILLISECOND = 1000 * MICROSECOND;
constexpr Nanoseconds SECOND = 1000 * MILLISECOND;
constexpr Nanoseconds FOREVER = INT64_MAX;

Nanoseconds clock_now(void);
/* Advances only with the kernel's tick, every 1 to 10 ms, but is cheap enough to read after each message. */
Nanoseconds clock_last_tick(void);
/* What to add to clock_now for a time that other hosts share, as far as their clocks agree. */
Nanoseconds clock_to_wall_clock(void);

#endif
