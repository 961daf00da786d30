/* Work outside the scheduler: holds, posts, idle hooks, timers and shutdown hooks. */
#include "core/external.h"
#include "core/worker.h"
#include "scenario.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    WhimCallback done;
    pthread_t thread;
    bool has_thread;
    WhimIdleHook hook, cancelled;
    WhimTimer *timer, *stopped;
    int worker;
    double started;
    int naps;
} Host;

static thread_local int hosts_destroyed;

static void host_destroy(void *argument)
{
    Host *self = argument;
    if (self->has_thread)
        pthread_join(self->thread, NULL);
    whim_timer_free(self->timer);
    whim_timer_free(self->stopped);
    hosts_destroyed++;
}
WHIM_CHARE(Host, .destroy = host_destroy);

static void start_thread(Host *self, void *(*run)(void *self))
{
    whim_external_hold();
    self->worker = whim_worker();
    self->has_thread = true;
    EXPECT(pthread_create(&self->thread, NULL, run, self) == 0);
}

static void finish(void *argument)
{
    Host *self = argument;
    EXPECT(whim_worker() == self->worker);
    whim_contribute(self, WHIM_BARRIER, NULL, 0, self->done);
}

static void *post_at_once(void *self)
{
    whim_external_post(((Host *)self)->worker, finish, self);
    return NULL;
}

WHIM_METHOD(Host, post_from_thread, Done)
{
    self->done = args->done;
    start_thread(self, post_at_once);
}

static void a_post_runs_on_its_worker(void)
{
    WhimFuture *done = whim_future();
    whim_broadcast(whim_array(Host, 5), post_from_thread, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

/* Long enough for the waves to find everything else idle twice. */
static void *reply_late(void *self)
{
    nap_milliseconds(250);
    whim_external_reply(0, ((Host *)self)->done);
    return NULL;
}

WHIM_METHOD(Host, reply_from_thread, Done)
{
    self->done = args->done;
    start_thread(self, reply_late);
}

static void held_work_is_not_a_stall(void)
{
    WhimFuture *done = whim_future();
    whim_send(whim_chare(Host, whim_rank_count() - 1), reply_from_thread, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

static atomic_bool held_work_is_done;

static void *finish_late(void *)
{
    nap_milliseconds(20);
    atomic_store_explicit(&held_work_is_done, true, memory_order_relaxed);
    whim_external_reply(0, (WhimCallback){});
    return NULL;
}

WHIM_METHOD(Host, work_in_thread, WhimNothing)
{
    start_thread(self, finish_late);
}

static void held_work_holds_off_quiescence(void)
{
    WhimFuture *quiet = whim_future();
    whim_send(whim_chare(Host, 0), work_in_thread, WHIM_NOTHING);
    whim_on_quiescence(whim_fulfil(quiet));
    await_nothing(quiet);
    EXPECT(atomic_load_explicit(&held_work_is_done, memory_order_relaxed));
}

static void never(void *)
{
    whim_abort("a cancelled hook or a stopped timer ran");
}

WHIM_METHOD(Host, wait_for_idleness, Done)
{
    self->done = args->done;
    self->worker = whim_worker();
    whim_idle_hook_arm(&self->cancelled, NULL, never, NULL);
    whim_idle_hook_arm(&self->hook, NULL, finish, self);
    whim_idle_hook_arm(&self->hook, NULL, never, NULL);
    whim_idle_hook_cancel(&self->cancelled);
    whim_idle_hook_cancel(&self->cancelled);
}

static void idle_hooks_run_once_unless_cancelled(void)
{
    WhimFuture *done = whim_future();
    whim_broadcast(whim_array(Host, 5), wait_for_idleness, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

#define TIMER_SECONDS 0.005

static void ring(void *argument)
{
    Host *self = argument;
    EXPECT(whim_seconds() - self->started >= 0.99 * TIMER_SECONDS);
    self->started = 0;
    whim_external_post(self->worker, finish, self);
    whim_timer_start(self->timer, 1e6); /* must not keep the job alive */
}

WHIM_METHOD(Host, keep_busy, WhimNothing)
{
    if (self->started > 0)
        whim_send(whim_self(self), keep_busy, args);
}

typedef struct {
    bool busy;
    WhimCallback done;
} SetTimers;

WHIM_METHOD(Host, set_timers, SetTimers)
{
    self->done = args->done;
    self->worker = whim_worker();
    self->started = whim_seconds();
    whim_external_hold();
    self->stopped = whim_timer_create(never, NULL);
    whim_timer_start(self->stopped, 0);
    whim_timer_stop(self->stopped);
    self->timer = whim_timer_create(ring, self);
    whim_timer_start(self->timer, TIMER_SECONDS);
    if (args->busy)
        whim_send(whim_self(self), keep_busy, WHIM_NOTHING);
}

static void timers_fire_on_sleeping_and_on_busy_workers(void)
{
    for (int busy = 0; busy < 2; busy++) {
        WhimFuture *done = whim_future();
        whim_broadcast(whim_group(Host), set_timers, &(SetTimers){busy, whim_fulfil(done)});
        await_nothing(done);
    }
}

enum { QUICK_METHODS = 16, SLOW_METHODS = 8, LONGEST_TICK_MILLISECONDS = 10 };

static void expect_at_most_one_nap(void *argument)
{
    Host *self = argument;
    EXPECT(self->naps <= 1);
    whim_external_post(self->worker, finish, self);
}

WHIM_METHOD(Host, be_quick, WhimNothing)
{
}

WHIM_METHOD(Host, be_slow, WhimNothing)
{
    if (!self->timer) {
        self->timer = whim_timer_create(expect_at_most_one_nap, self);
        whim_timer_start(self->timer, 0);
    }
    self->naps++;
    nap_milliseconds(self->naps == 1 ? 3 * LONGEST_TICK_MILLISECONDS : 0);
}

/* The quick ones come first, so that the scheduler takes the whole queue for quick. */
WHIM_METHOD(Host, queue_methods, Done)
{
    self->done = args->done;
    self->worker = whim_worker();
    whim_external_hold();
    for (int i = 0; i < QUICK_METHODS; i++)
        whim_send(whim_self(self), be_quick, WHIM_NOTHING);
    for (int i = 0; i < SLOW_METHODS; i++)
        whim_send(whim_self(self), be_slow, WHIM_NOTHING);
}

static void a_due_timer_fires_right_after_a_slow_method(void)
{
    WhimFuture *done = whim_future();
    whim_broadcast(whim_group(Host), queue_methods, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

/* One that a slow network has delayed comes at the same moment. */
static void send_late_probe(void *)
{
    if (whim_rank_count() == 1)
        return;
    nap_milliseconds(20);
    worker_signal(this_worker, (Place){1, 0}, MESSAGE_PROBE, NULL, 0);
}

static void a_probe_may_outlast_the_job(void)
{
    whim_at_shutdown(send_late_probe, NULL);
}

static void announce(void *text)
{
    EXPECT(whim_worker() == 0 && hosts_destroyed > 0);
    puts(text);
}

WHIM_METHOD(Host, add_shutdown_hooks, WhimReply)
{
    whim_at_shutdown(announce, "the first hook ran");
    whim_at_shutdown(announce, "the second hook ran");
}

/* Last, so that the driver has long returned. The caller reads the hooks' lines. */
static void held_work_delays_the_shutdown(void)
{
    WhimChare first = whim_at(whim_node_group(Host), 0);
    whim_send(whim_chare(Host, whim_rank_count() - 1), reply_from_thread,
              &(Done){whim_callback(first, add_shutdown_hooks, 0)});
}

const Scenario scenarios[] = {
    SCENARIO(a_post_runs_on_its_worker),
    SCENARIO(held_work_is_not_a_stall),
    SCENARIO(held_work_holds_off_quiescence),
    SCENARIO(idle_hooks_run_once_unless_cancelled),
    SCENARIO(timers_fire_on_sleeping_and_on_busy_workers),
    SCENARIO(a_due_timer_fires_right_after_a_slow_method),
    SCENARIO(a_probe_may_outlast_the_job),
    SCENARIO(held_work_delays_the_shutdown),
    {},
};
