/* whim_parallel_for. */
#include "scenario.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_TASKS = 100 };

typedef struct {
    bool looping;
} Looper;
WHIM_CHARE(Looper);

static void count_task(void *context, size_t task)
{
    EXPECT(whim_worker() < whim_worker_count());
    ((int *)context)[task]++;
}

static void run_loop(size_t count)
{
    int runs[MOST_TASKS] = {};
    whim_parallel_for(count, count_task, runs);
    for (size_t task = 0; task < MOST_TASKS; task++)
        EXPECT(runs[task] == (task < count));
}

static void run_inner_loop(void *, size_t task)
{
    run_loop(task);
}

WHIM_METHOD(Looper, interrupt, WhimNothing)
{
    EXPECT(!self->looping);
}

WHIM_METHOD(Looper, loop_often, Done)
{
    whim_broadcast(whim_self(self).collection, interrupt, WHIM_NOTHING);
    self->looping = true;
    for (size_t repeat = 0; repeat < 500; repeat++)
        run_loop(repeat % MOST_TASKS);
    whim_parallel_for(MOST_TASKS, run_inner_loop, NULL);
    self->looping = false;
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

static void each_task_runs_once(void)
{
    run_loop(MOST_TASKS);
    WhimCollection callers[] = {whim_node_group(Looper), whim_group(Looper)};
    for (int i = 0; i < 2; i++) {
        WhimFuture *done = whim_future();
        whim_broadcast(callers[i], loop_often, &(Done){whim_fulfil(done)});
        await_nothing(done);
    }
}

typedef struct {
    atomic_int arrived;
    pid_t threads[MOST_TASKS];
} Meeting;

/* Returns only when every worker is inside the loop. */
static void meet(void *context, size_t)
{
    Meeting *meeting = context;
    meeting->threads[whim_worker()] = gettid();
    atomic_fetch_add_explicit(&meeting->arrived, 1, memory_order_relaxed);
    while (atomic_load_explicit(&meeting->arrived, memory_order_relaxed) < whim_worker_count())
        nap_milliseconds(1);
}

static bool is_asleep(pid_t thread)
{
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "r");
    EXPECT(file && fgets(line, sizeof line, file));
    fclose(file);
    return strrchr(line, ')')[2] == 'S';
}

WHIM_METHOD(Looper, wake_the_others, Done)
{
    Meeting first = {}, second = {};
    whim_parallel_for(whim_worker_count(), meet, &first);
    for (int worker = 1; worker < whim_worker_count(); worker++)
        while (!is_asleep(first.threads[worker]))
            nap_milliseconds(1);
    whim_parallel_for(whim_worker_count(), meet, &second);
    EXPECT(memcmp(first.threads, second.threads, sizeof first.threads) == 0);
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

static void idle_workers_sleep_and_wake_to_help(void)
{
    WhimFuture *done = whim_future();
    whim_broadcast(whim_node_group(Looper), wake_the_others, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

enum { PAIR = 2 };
static atomic_int pair_arrived;
static atomic_bool neighbour_busy;

static void await_pair(void)
{
    while (atomic_load_explicit(&pair_arrived, memory_order_relaxed) < PAIR)
        nap_milliseconds(1);
}

static void join_pair(void *, size_t)
{
    atomic_fetch_add_explicit(&pair_arrived, 1, memory_order_relaxed);
    await_pair();
}

WHIM_METHOD(Looper, stay_busy, WhimNothing)
{
    atomic_store_explicit(&neighbour_busy, true, memory_order_relaxed);
    await_pair();
}

static void do_nothing(void *, size_t)
{
}

static void a_short_loop_looks_past_a_busy_worker(void)
{
    if (whim_worker_count() <= PAIR)
        return;
    Meeting meeting = {};
    whim_parallel_for(whim_worker_count(), meet, &meeting);
    whim_send(whim_at(whim_group(Looper), 1), stay_busy, WHIM_NOTHING);
    whim_parallel_for(1, do_nothing, NULL); /* sends it on its way */
    while (!atomic_load_explicit(&neighbour_busy, memory_order_relaxed))
        nap_milliseconds(1);
    for (int worker = PAIR; worker < whim_worker_count(); worker++)
        while (!is_asleep(meeting.threads[worker]))
            nap_milliseconds(1);
    whim_parallel_for(PAIR, join_pair, NULL);
}

const Scenario scenarios[] = {
    SCENARIO(each_task_runs_once),
    SCENARIO(idle_workers_sleep_and_wake_to_help),
    SCENARIO(a_short_loop_looks_past_a_busy_worker),
    {},
};
