/* Quiescence detection and timers. */
#include "scenario.h"

#include <math.h>
#include <stdio.h>

enum { NODES = 7, DEPTH = 8, CALLS_IN_A_TREE = (2 << DEPTH) - 1 };

typedef struct {
    int64_t calls;
    WhimTimerId timer;
} Node;

/* At shutdown, where the timer has fired or was never set. */
static void node_destroy(void *self)
{
    whim_cancel_timer(((Node *)self)->timer);
}
WHIM_CHARE(Node, .destroy = node_destroy);

typedef struct {
    int depth;
} Branch;

WHIM_METHOD(Node, branch, Branch)
{
    self->calls++;
    for (int child = 1; child <= 2 && args->depth > 0; child++)
        whim_send(whim_at(whim_self(self).collection, (2 * whim_index(self) + child) % NODES), branch,
                  &(Branch){args->depth - 1});
}

WHIM_METHOD(Node, grow_tree, WhimReply)
{
    whim_send(whim_self(self), branch, &(Branch){DEPTH});
}

WHIM_METHOD(Node, count_calls, Done)
{
    whim_contribute(self, WHIM_SUM_INT64, &self->calls, 1, args->done);
}

static int64_t calls_of(WhimCollection nodes)
{
    WhimFuture *sum = whim_future();
    whim_broadcast(nodes, count_calls, &(Done){whim_fulfil(sum)}, .priority = -1);
    return await_int64(sum);
}

static void quiescence_follows_the_last_message(void)
{
    WhimCollection nodes = whim_array(Node, NODES);
    for (int64_t trees = 1; trees <= 3; trees++) {
        whim_send(whim_at(nodes, trees), branch, &(Branch){DEPTH});
        await_quiescence();
        EXPECT(calls_of(nodes) == trees * CALLS_IN_A_TREE);
    }
}

WHIM_METHOD(Node, grow_tree_when_quiet, WhimNothing)
{
    whim_on_quiescence(whim_callback(whim_self(self), grow_tree, 0));
}

static void every_request_is_answered_once(void)
{
    WhimCollection nodes = whim_array(Node, NODES);
    whim_broadcast(nodes, grow_tree_when_quiet, WHIM_NOTHING);
    whim_on_quiescence((WhimCallback){});
    await_quiescence();
    await_quiescence();
    EXPECT(calls_of(nodes) == NODES * CALLS_IN_A_TREE);
}

WHIM_METHOD(Node, grow_tree_later, WhimNothing)
{
    self->timer =
        whim_after(0.002 * (double)(whim_index(self) - 1), whim_callback(whim_self(self), grow_tree, 0));
}

static void timers_hold_off_quiescence(void)
{
    WhimCollection nodes = whim_array(Node, NODES);
    whim_broadcast(nodes, grow_tree_later, WHIM_NOTHING);
    await_quiescence();
    EXPECT(calls_of(nodes) == NODES * CALLS_IN_A_TREE);
}

/* Long enough for the waves to find everything else idle twice. */
static void waiting_for_a_timer_is_not_a_stall(void)
{
    const double seconds = 0.25;
    double started = whim_seconds();
    WhimFuture *rung = whim_future();
    WhimTimerId timer = whim_after(seconds, whim_fulfil(rung));
    await_nothing(rung);
    EXPECT(whim_seconds() - started >= 0.99 * seconds);
    whim_cancel_timer(timer);
}

WHIM_METHOD(Node, cancel, WhimTimerId)
{
    whim_cancel_timer(*args);
    whim_cancel_timer((WhimTimerId){});
}

static void cancelled_timers_neither_fire_nor_hold(void)
{
    WhimCollection nodes = whim_array(Node, NODES);
    WhimCallback grow = whim_callback_all(nodes, grow_tree, 0);
    whim_cancel_timer(whim_after(0, grow));
    WhimTimerId endless = whim_after(INFINITY, grow);
    whim_send(whim_at(nodes, NODES - 1), cancel, &endless);
    whim_send(whim_at(nodes, NODES - 2), cancel, &endless);
    await_quiescence();
    EXPECT(calls_of(nodes) == 0);
}

WHIM_METHOD(Node, say_goodbye, WhimReply)
{
    puts("quiescence came after the driver");
}

WHIM_METHOD(Node, say_goodbye_when_quiet, WhimReply)
{
    whim_on_quiescence(whim_callback(whim_self(self), say_goodbye, 0));
}

/* Last, so that the driver has returned. The caller reads the line. */
static void the_job_outlasts_its_timers_and_requests(void)
{
    whim_after(0.01, whim_callback(whim_chare(Node, whim_rank_count() - 1), say_goodbye_when_quiet, 0));
}

const Scenario scenarios[] = {
    SCENARIO(quiescence_follows_the_last_message),
    SCENARIO(every_request_is_answered_once),
    SCENARIO(timers_hold_off_quiescence),
    SCENARIO(waiting_for_a_timer_is_not_a_stall),
    SCENARIO(cancelled_timers_neither_fire_nor_hold),
    SCENARIO(the_job_outlasts_its_timers_and_requests),
    {},
};
