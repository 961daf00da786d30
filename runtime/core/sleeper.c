#include "core/sleeper.h"

#include <errno.h>
#include <event2/event.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <whimbrel/job.h>

static void only_end_sleep(int, short, void *)
{
}

static void silence_bell(int fd, short, void *)
{
    eventfd_t rings;
    eventfd_read(fd, &rings);
}

struct event *sleeper_new_event(Sleeper *sleeper, int fd, short flags,
                                void (*fire)(int fd, short flags, void *context), void *context)
{
    struct event *event = event_new(sleeper->base, fd, flags, fire, context);
    if (!event)
        whim_abort("out of memory for an event");
    return event;
}

void sleeper_schedule(struct event *event, Nanoseconds delay)
{
    int64_t microseconds = delay / MICROSECOND + (delay % MICROSECOND > 0), per_second = SECOND / MICROSECOND;
    struct timeval timeout = {microseconds / per_second, microseconds % per_second};
    if (event_add(event, delay == FOREVER ? NULL : &timeout) != 0)
        whim_abort("cannot add an event: %s", strerror(errno));
}

static struct event *listen_to(Sleeper *sleeper, int fd, event_callback_fn fire)
{
    struct event *event = sleeper_new_event(sleeper, fd, EV_READ | EV_PERSIST, fire, NULL);
    sleeper_schedule(event, FOREVER);
    return event;
}

static struct event_base *new_base(void)
{
    struct event_config *config = event_config_new();
    if (!config)
        return NULL;
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_PRECISE_TIMER |
                                      EVENT_BASE_FLAG_NO_CACHE_TIME);
    struct event_base *base = event_base_new_with_config(config);
    event_config_free(config);
    return base;
}

void sleeper_open(Sleeper *sleeper)
{
    sleeper->bell.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    sleeper->base = sleeper->bell.fd < 0 ? NULL : new_base();
    if (!sleeper->base)
        whim_abort("cannot make a worker's event loop: %s", strerror(errno));
    sleeper->rung = listen_to(sleeper, sleeper->bell.fd, silence_bell);
    sleeper->alarm = sleeper_new_event(sleeper, -1, 0, only_end_sleep, NULL);
}

void sleeper_close(Sleeper *sleeper)
{
    if (sleeper->watched)
        event_free(sleeper->watched);
    event_free(sleeper->alarm);
    event_free(sleeper->rung);
    event_base_free(sleeper->base);
    close(sleeper->bell.fd);
}

void sleeper_watch(Sleeper *sleeper, int fd)
{
    sleeper->watched = listen_to(sleeper, fd, only_end_sleep);
}

static void run_events(Sleeper *sleeper, int flags)
{
    if (event_base_loop(sleeper->base, EVLOOP_ONCE | flags) < 0)
        whim_abort("a worker's event loop failed: %s", strerror(errno));
}

void sleeper_announce(Sleeper *sleeper)
{
    atomic_exchange_explicit(&sleeper->bell.asleep, true, memory_order_acq_rel);
}

void sleeper_sleep(Sleeper *sleeper, Nanoseconds patience)
{
    if (patience > 0) {
        if (patience != FOREVER)
            sleeper_schedule(sleeper->alarm, patience);
        run_events(sleeper, 0);
        event_del(sleeper->alarm);
        sleeper->timers_checked = clock_last_tick();
    }
    atomic_exchange_explicit(&sleeper->bell.asleep, false, memory_order_acq_rel);
}

void sleeper_run_stale_timers(Sleeper *sleeper)
{
    Nanoseconds tick = clock_last_tick();
    if (tick == sleeper->timers_checked)
        return;
    sleeper->timers_checked = tick;
    run_events(sleeper, EVLOOP_NONBLOCK);
}

bool sleeper_wake(Sleeper *sleeper)
{
    bool asleep = atomic_exchange_explicit(&sleeper->bell.asleep, false, memory_order_acq_rel);
    if (asleep)
        eventfd_write(sleeper->bell.fd, 1);
    return asleep;
}
