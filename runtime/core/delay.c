#include "core/delay.h"

#include <math.h>
#include <stdlib.h>
#include <whimbrel/event.h>

/* Thirty years: as good as for ever, and it fits in Nanoseconds. */
constexpr double LONGEST_SECONDS = 1e9;

typedef struct {
    uint64_t serial;
    WhimTimer *timer;
    WhimCallback done;
} Delay;

static TableKey key_of(uint64_t serial)
{
    return (TableKey){.minor = serial};
}

static void retire(Worker *worker, Delay *delay)
{
    table_remove(&worker->delays, key_of(delay->serial));
    whim_timer_free(delay->timer);
    free(delay);
    count_one(&worker->finished);
}

static void fire(void *context)
{
    Delay *delay = context;
    whim_reply(delay->done, NULL, 0);
    retire(this_worker, delay);
}

WhimTimerId whim_after(double seconds, WhimCallback done)
{
    Worker *worker = worker_sending("whim_after");
    if (isnan(seconds))
        whim_abort("the delay of a timer is not a number");
    Delay *delay = memory_alloc(sizeof *delay);
    *delay = (Delay){++worker->delays_made, whim_timer_create(fire, delay), done};
    table_insert(&worker->delays, key_of(delay->serial), delay);
    count_one(&worker->begun);
    whim_timer_start(delay->timer, fmin(fmax(seconds, 0), LONGEST_SECONDS));
    return (WhimTimerId){delay->serial, place_number(worker_place(worker))};
}

static void cancel(Worker *worker, uint64_t serial)
{
    Delay *delay = table_find(&worker->delays, key_of(serial));
    if (delay)
        retire(worker, delay);
}

void whim_cancel_timer(WhimTimerId timer)
{
    if (timer.home < 0 || timer.home >> JOB_WORKER_BITS)
        whim_abort("whim_cancel_timer needs a result of whim_after");
    /* No timer outlives its job, so there is none to cancel at shutdown or from a larger job's checkpoint. */
    if (worker_calling("whim_cancel_timer")->activity == IN_SHUTDOWN || timer.home >= job_worker_count())
        return;
    Worker *worker = worker_sending("whim_cancel_timer");
    if (timer.home == place_number(worker_place(worker)))
        cancel(worker, timer.serial);
    else if (timer.serial)
        worker_signal(worker, place_numbered((int)timer.home), MESSAGE_CANCEL_TIMER, &timer, sizeof timer);
}

void delay_handle_cancel(Worker *worker, Message *message)
{
    const WhimTimerId *timer = message_args(message);
    cancel(worker, timer->serial);
    message_free(&worker->pool, message);
}

void delays_close(Worker *worker)
{
    table_clear(&worker->delays, free);
}
