#include "job/scheduler.h"

#include "base/spin.h"
#include "collective/broadcast.h"
#include "collective/quiescence.h"
#include "collective/reduction.h"
#include "core/congestion.h"
#include "core/delay.h"
#include "core/flow.h"
#include "core/hooks.h"
#include "job/survey.h"
#include "net/port.h"
#include "object/collection.h"
#include "object/future.h"
#include "object/migration.h"
#include "spawn/lifeline.h"
#include "spawn/seeds.h"
#include "spawn/spawned.h"
#include "trace/profile.h"

/* A burst is the messages and seeds run between two polls. Its sends are coalesced. */
enum {
    LONGEST_BURST = 64,
    LONGEST_BURST_WITH_SEEDS = 256,
    POLLS_PER_CLOCK_READING = 8,
    METHODS_PER_CLOCK_READING = 8
};
constexpr Nanoseconds BURST_DURATION = 20 * MICROSECOND;

/* A handler takes over its message. */
static void (*const handlers[MESSAGE_KIND_COUNT])(Worker *worker, Message *message) = {
    [MESSAGE_INVOKE] = collection_handle_invoke,
    [MESSAGE_BROADCAST] = collection_handle_broadcast,
    [MESSAGE_CREATE] = collection_handle_create,
    [MESSAGE_REDUCE] = reduction_handle_part,
    [MESSAGE_FORWARDED] = migration_handle_forwarded,
    [MESSAGE_MIGRATION] = migration_handle_step,
    [MESSAGE_FULFIL] = future_handle_result,
    [MESSAGE_FUNCTION] = external_handle_function,
    [MESSAGE_CANCEL_TIMER] = delay_handle_cancel,
    [MESSAGE_SEED] = seeds_handle_arrival,
    [MESSAGE_SEED_REQUEST] = lifelines_handle_request,
    [MESSAGE_INVOKE_SPAWNED] = spawned_handle_invoke,
    [MESSAGE_AWAIT_QUIESCENCE] = quiescence_handle_waiter,
    [MESSAGE_COUNT_REQUEST] = quiescence_handle_request,
    [MESSAGE_COUNT_REPLY] = quiescence_handle_reply,
    [MESSAGE_QUESTION] = survey_handle_question,
    [MESSAGE_ANSWER] = survey_handle_answer,
    [MESSAGE_STOP] = quiescence_handle_stop,
    [MESSAGE_PROBE] = flow_handle_probe,
};

static ALWAYS_INLINE void dispatch(Worker *worker, Message *message)
{
    flow_repay(worker, message);
    bool is_work = message_is_work(message);
    if (message->envelope.spread_from)
        broadcast_pass_on(worker, message);
    else
        handlers[message->envelope.kind](worker, message);
    if (is_work)
        count_one(&worker->finished);
}

static bool is_power_of_four(size_t count)
{
    return count == 1 || count == 4 || count == 16 || count == 64;
}

/* Slow methods cut a burst short, so that what they sent leaves and urgent messages get in. The precise clock
 * would double the cost of quick ones, so it is read only after 1, 4, 16 and 64. The coarse one catches a
 * slow method among them: at once if a timer or a sent message waits, else within a few. */
static NEVER_INLINE void run_burst(Worker *worker, const bool *done)
{
    size_t length = worker->ready.count < LONGEST_BURST ? worker->ready.count : LONGEST_BURST;
    if (seed_queue_count(&worker->seeds))
        length = LONGEST_BURST_WITH_SEEDS;
    Nanoseconds start = clock_now(), tick = clock_last_tick();
    for (size_t count = 1;; count++) {
        if (seeds_go_next(worker))
            seeds_start_own(worker);
        else if (worker->ready.count)
            dispatch(worker, run_queue_pop(&worker->ready));
        else
            return;
        if (count == length || *done)
            return;
        if (is_power_of_four(count) && clock_now() - start > BURST_DURATION)
            return;
        bool is_pressed = worker->sleeper.prompt_timers || worker->has_sent;
        if ((is_pressed || count % METHODS_PER_CLOCK_READING == 0) && clock_last_tick() != tick)
            return;
    }
}

static bool has_work(Worker *worker)
{
    return worker_poll(worker) || parallel_wants_help() || seeds_seem_to_wait();
}

static bool spin_for_work(Worker *worker)
{
    Nanoseconds deadline = FOREVER;
    for (size_t turn = 1;; turn++) {
        spin_once(turn);
        if (has_work(worker))
            return true;
        if (turn % POLLS_PER_CLOCK_READING != 0)
            continue;
        Nanoseconds now = clock_now();
        if (now <= worker->alert_until && worker->check_outside)
            worker->check_outside(worker->outside);
        if (deadline == FOREVER)
            deadline = now + (layout.crowded ? CROWDED_SPIN_DURATION : IDLE_SPIN_DURATION);
        if (now <= deadline)
            continue;
        if (layout.crowded || now > worker->alert_until)
            return false;
        /* Staying alert must not hold up timers, or the waves that find quiescence. */
        sleeper_run_stale_timers(&worker->sleeper);
        worker_flush(worker);
    }
}

static Nanoseconds patience(Worker *worker)
{
    if (has_work(worker))
        return 0;
    Nanoseconds of_chaos = chaos_patience(&worker->chaos, clock_now());
    Nanoseconds of_port = worker->port ? port_arm(worker->port) : FOREVER;
    Nanoseconds least = of_chaos < of_port ? of_chaos : of_port;
    return worker->congestion.is_on && least > CONGESTED_NAP ? CONGESTED_NAP : least;
}

/* Returns whether a poll has just found messages. */
static NEVER_INLINE bool await_work(Worker *worker)
{
    Phase outer = profile_enter(worker->profile, PHASE_IDLE);
    bool has_found = spin_for_work(worker);
    if (!has_found) {
        sleeper_announce(&worker->sleeper);
        sleeper_sleep(&worker->sleeper, seeds_begin_sleep() ? patience(worker) : 0);
        seeds_end_sleep(worker);
        sleeper_run_stale_timers(&worker->sleeper);
    }
    if (worker->flow.allowances.count)
        flow_review_allowances(worker);
    profile_leave(worker->profile, outer);
    return has_found && worker->ready.count;
}

static ALWAYS_INLINE void look_around(Worker *worker)
{
    if (worker->sleeper.prompt_timers)
        sleeper_run_stale_timers(&worker->sleeper);
    if (worker->congestion.is_on)
        congestion_review(worker);
    worker_flush(worker);
    worker_poll(worker);
}

void scheduler_run(Worker *worker, const bool *done)
{
    Phase outer = profile_enter(worker->profile, PHASE_RUNTIME);
    for (bool has_polled = false; !*done;) {
        if (!has_polled)
            look_around(worker);
        has_polled = false;
        size_t seeds = seed_queue_count(&worker->seeds);
        if (worker->ready.count == 1 && !seeds)
            dispatch(worker, run_queue_pop(&worker->ready));
        else if (worker->ready.count || seeds)
            run_burst(worker, done);
        else if (worker->idle_hooks)
            idle_hook_run_one(worker);
        else if (!parallel_help(worker) && !seeds_steal(worker))
            has_polled = await_work(worker);
    }
    worker_flush(worker);
    profile_leave(worker->profile, outer);
}
