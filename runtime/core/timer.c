#include "core/external.h"
#include "core/worker.h"

#include <event2/event.h>
#include <stdlib.h>

struct WhimTimer {
    Sleeper *sleeper;
    struct event *event;
    void (*run)(void *context);
    void *context;
};

static void fire(int, short, void *argument)
{
    WhimTimer *timer = argument;
    timer->run(timer->context);
}

WhimTimer *whim_timer_create(void (*run)(void *context), void *context)
{
    WhimTimer *timer = memory_alloc(sizeof *timer);
    Sleeper *sleeper = &worker_calling("a timer")->sleeper;
    *timer = (WhimTimer){sleeper, sleeper_new_event(sleeper, -1, 0, fire, timer), run, context};
    sleeper->prompt_timers++;
    return timer;
}

void whim_timer_start(WhimTimer *timer, double seconds)
{
    sleeper_schedule(timer->event, (Nanoseconds)(seconds * SECOND));
}

void whim_timer_stop(WhimTimer *timer)
{
    event_del(timer->event);
}

void whim_timer_free(WhimTimer *timer)
{
    if (!timer)
        return;
    timer->sleeper->prompt_timers--;
    event_free(timer->event);
    free(timer);
}
