/* Timers, futures, quiescence and parallel loops. */
#include "features.h"

#include <stdlib.h>

static void fire_timers(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 1);
    for (int64_t i = 0; i < n; i++)
        whim_after(1e-6 * (double)(scattered(i) % 1000), whim_callback(whim_at(cells, 0), cell_note, 0));
    count_calls(cells, n);
}

static void cancel_timers(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 1);
    WhimTimerId *timers = whim_buffer_alloc((size_t)n * sizeof *timers);
    for (int64_t i = 0; i < n; i++)
        timers[i] =
            whim_after((double)(1000 + scattered(i) % 1000), whim_callback(whim_at(cells, 0), cell_note, 0));
    for (int64_t i = 0; i < n; i++)
        whim_cancel_timer(timers[i]);
    whim_buffer_free(timers);
    count_calls(cells, 0);
}

static void renew_a_timeout(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 1);
    for (int64_t i = 0; i < n; i++)
        whim_cancel_timer(whim_after(1000, whim_callback(whim_at(cells, 0), cell_note, 0)));
    count_calls(cells, 0);
}

WHIM_METHOD(Cell, cell_echo, WhimCallback)
{
    whim_reply(*args, &(int64_t){++self->calls}, sizeof(int64_t));
}

static void hold_futures(int64_t n)
{
    WhimChare cell = whim_at(whim_array(Cell, 2), 1);
    WhimFuture **futures = (WhimFuture **)whim_buffer_alloc((size_t)n * sizeof(WhimFuture *));
    for (int64_t i = 0; i < n; i++) {
        futures[i] = whim_future();
        WhimCallback done = whim_fulfil(futures[i]);
        whim_send(cell, cell_echo, &done);
    }
    int64_t sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += await(futures[i]);
    WHIM_ASSERT(sum == n * (n + 1) / 2);
    whim_buffer_free((void *)futures);
}

static void await_quiescence_often(int64_t n)
{
    WhimCollection cells = whim_array(Cell, 2);
    for (int64_t i = 0; i < n; i++) {
        whim_send(whim_at(cells, 1), cell_note, &(WhimReply){});
        await_quiescence();
    }
    count_calls(cells, n);
}

static void await_quiescence_among_arrays(int64_t n)
{
    for (int64_t i = 0; i < n; i++)
        count_calls(whim_array(Cell, 2), 0);
}

WHIM_METHOD(Cell, cell_await_quiescence, WhimNothing)
{
    whim_on_quiescence(whim_callback(whim_self(self), cell_note, 0));
}

static void await_quiescence_everywhere(int64_t n)
{
    WhimCollection cells = whim_array(Cell, n);
    whim_broadcast(cells, cell_await_quiescence, WHIM_NOTHING);
    await_quiescence();
    count_calls(cells, n);
}

typedef struct {
    alignas(64) int64_t tasks;
} Tally;

static void tally_task(void *context, size_t)
{
    ((Tally *)context)[whim_worker()].tasks++;
}

static void run_loops(int64_t loops, int64_t tasks)
{
    Tally *tallies = aligned_alloc(alignof(Tally), (size_t)whim_worker_count() * sizeof *tallies);
    WHIM_ASSERT(tallies);
    for (int worker = 0; worker < whim_worker_count(); worker++)
        tallies[worker].tasks = 0;
    for (int64_t i = 0; i < loops; i++)
        whim_parallel_for((size_t)tasks, tally_task, tallies);
    int64_t sum = 0;
    for (int worker = 0; worker < whim_worker_count(); worker++)
        sum += tallies[worker].tasks;
    WHIM_ASSERT(sum == loops * tasks);
    free(tallies);
}

static void one_long_loop(int64_t n)
{
    run_loops(1, n);
}

static void many_loops(int64_t n)
{
    run_loops(n, 8);
}

const Feature event_features[] = {
    {"timer-fire", fire_timers, 50000, "n timers that fire", GROWS},
    {"timer-cancel", cancel_timers, 50000, "n timers, set and then cancelled", GROWS},
    {"timer-steps", renew_a_timeout, 100000, "a timeout, renewed n times", FLAT},
    {"futures", hold_futures, 100000, "n futures at once", GROWS},
    {"quiescence-steps", await_quiescence_often, 2000, "n detections in turn", FLAT},
    {"quiescence-arrays", await_quiescence_among_arrays, 2000, "n detections, each with one more array",
     GROWS},
    {"quiescence-flood", await_quiescence_everywhere, 50000, "n elements that wait for one detection", GROWS},
    {"loop-long", one_long_loop, 1000000, "a parallel loop of n tasks", FLAT},
    {"loop-steps", many_loops, 50000, "n parallel loops", FLAT},
    {},
};
