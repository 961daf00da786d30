/* A worker's libevent loop, where it sleeps and its timers run.
 *
 * No wake-up is lost: the worker announces, looks for work once more, and then sleeps; another thread
 * publishes work and then wakes. Both exchange `asleep`, so whichever comes second sees what the first did.
 */
#ifndef WHIM_CORE_SLEEPER_H
#define WHIM_CORE_SLEEPER_H

#include "base/clock.h"
#include "base/memory.h"

#include <stdatomic.h>

/* An idle worker spins this long before it sleeps, and so before it looks at its timers. */
constexpr Nanoseconds IDLE_SPIN_DURATION = 100 * MICROSECOND;
constexpr Nanoseconds CROWDED_SPIN_DURATION = 20 * MICROSECOND;

typedef struct {
    struct {
        alignas(CACHE_LINE) atomic_bool asleep;
        int fd;
    } bell; /* on a line of its own, which stays with the threads that ring it */
    struct event_base *base;
    struct event *rung, *alarm, *watched;
    Nanoseconds timers_checked;
    size_t prompt_timers; /* those that must fire even while the worker is busy */
} Sleeper;

void sleeper_open(Sleeper *sleeper);
void sleeper_close(Sleeper *sleeper);
/* A sleep also ends while this descriptor is readable. */
void sleeper_watch(Sleeper *sleeper, int fd);

void sleeper_announce(Sleeper *sleeper);
/* Follows every announcement. With no patience, it only withdraws it. */
void sleeper_sleep(Sleeper *sleeper, Nanoseconds patience);

/* A worker that is too busy to sleep runs its timers once in each tick of the kernel's clock, if it has
 * prompt ones. */
void sleeper_run_stale_timers(Sleeper *sleeper);

/* Any thread. Returns whether the worker was asleep. */
bool sleeper_wake(Sleeper *sleeper);

/* Only a hint: it may miss a worker that is just falling asleep. */
static inline bool sleeper_seems_asleep(Sleeper *sleeper)
{
    return atomic_load_explicit(&sleeper->bell.asleep, memory_order_relaxed);
}

/* An event of this loop, not yet added; a timer has no descriptor (-1) and no flags. */
struct event *sleeper_new_event(Sleeper *sleeper, int fd, short flags,
                                void (*fire)(int fd, short flags, void *context), void *context);
void sleeper_schedule(struct event *event, Nanoseconds delay);

#endif
