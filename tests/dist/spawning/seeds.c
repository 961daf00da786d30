/* Spawned chares: what holds on any layout and in any order of messages. */
#include "../runtime/scenario.h"
#include "peak.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TASKS = 300, DEPTH = 7 };

/* Hears of each task once. */
typedef struct {
    bool heard[TASKS];
    int64_t count;
} Ledger;
WHIM_CHARE(Ledger);

WHIM_METHOD(Ledger, enter, WhimReply)
{
    EXPECT(!self->heard[args->tag]);
    self->heard[args->tag] = true;
    self->count++;
}

WHIM_METHOD(Ledger, report, Done)
{
    whim_reply(args->done, &self->count, sizeof self->count);
}

static int64_t entries_when_quiet(WhimChare ledger)
{
    await_quiescence();
    WhimFuture *count = whim_future();
    whim_send(ledger, report, &(Done){whim_fulfil(count)});
    return await_int64(count);
}

typedef struct {
    alignas(64) int64_t sum;
    int answers;
    WhimCallback done, destroyed;
    char *owned;
} Task;

static void task_destroy(void *argument)
{
    Task *self = argument;
    if (self->destroyed.kind)
        whim_reply(self->destroyed, NULL, 0);
    if (self->owned)
        puts(self->owned);
    free(self->owned);
}
WHIM_CHARE(Task, .destroy = task_destroy);

static void expect_fresh(const Task *self)
{
    EXPECT((uintptr_t)self % alignof(Task) == 0);
    EXPECT(!self->sum && !self->answers && !self->done.kind && !self->destroyed.kind);
}

static void add_and_answer(Task *self, int64_t value, int answers_due)
{
    self->sum += value;
    if (++self->answers < answers_due)
        return;
    whim_reply(self->done, &self->sum, sizeof self->sum);
    whim_end(self);
}

WHIM_METHOD(Task, add_leaves, WhimReply)
{
    add_and_answer(self, *(const int64_t *)whim_data(args), 2);
}

typedef struct {
    int depth;
    WhimCallback done;
} Tree;

WHIM_METHOD(Task, count_leaves, Tree)
{
    expect_fresh(self);
    self->done = args->done;
    if (args->depth == 0)
        add_and_answer(self, 1, 1);
    for (int child = 0; child < 2 && args->depth > 0; child++)
        whim_spawn(count_leaves, &(Tree){args->depth - 1, whim_callback(whim_self(self), add_leaves, 0)},
                   .priority = (args->depth + child) % 3 - 1);
}

static void a_recursion_adds_up(void)
{
    for (int round = 0; round < 2; round++) {
        WhimFuture *leaves = whim_future();
        whim_spawn(count_leaves, &(Tree){DEPTH, whim_fulfil(leaves)});
        EXPECT(await_int64(leaves) == 1 << DEPTH);
    }
}

static size_t size_of_task(int64_t number)
{
    return (size_t)(number * number);
}

WHIM_METHOD(Task, check_data, Done)
{
    expect_fresh(self);
    const unsigned char *data = whim_data(args);
    EXPECT(whim_data_size(args) == size_of_task(args->done.tag));
    for (size_t at = 0; at < whim_data_size(args); at++)
        EXPECT(data[at] == (unsigned char)args->done.tag);
    self->destroyed = args->done;
    whim_end(self);
}

WHIM_METHOD(Ledger, spawn_tasks, WhimNothing)
{
    for (int64_t number = 0; number < TASKS; number++) {
        size_t size = size_of_task(number);
        void *buffer = memset(whim_buffer_alloc(size), (int)number, size);
        Done done = {whim_callback(whim_self(self), enter, number)};
        if (number % 2) {
            whim_spawn(check_data, &done, .buffer = buffer, .size = size);
        } else {
            whim_spawn(check_data, &done, .data = buffer, .size = size);
            whim_buffer_free(buffer);
        }
    }
}

static void each_seed_runs_and_ends_once_before_quiescence(void)
{
    WhimChare ledger = whim_chare(Ledger, whim_rank_count() - 1);
    whim_send(ledger, spawn_tasks, WHIM_NOTHING);
    EXPECT(entries_when_quiet(ledger) == TASKS);
}

typedef struct {
    WhimChare chare;
    int rank, worker;
} Address;

WHIM_METHOD(Task, introduce, Done)
{
    Address address = {whim_self(self), whim_rank(), whim_worker()};
    EXPECT(whim_local(address.chare) == self);
    whim_reply(args->done, &address, sizeof address);
}

typedef struct {
    Address address;
    WhimCallback done;
} Visit;

WHIM_METHOD(Task, visit, Visit)
{
    EXPECT(whim_rank() == args->address.rank && whim_worker() == args->address.worker);
    self->done = args->done;
    add_and_answer(self, 1, whim_rank_count() * whim_worker_count());
}

WHIM_METHOD(Ledger, pay_visit, Visit)
{
    whim_send(args->address.chare, visit, args);
}

static void a_handle_works_from_every_worker(void)
{
    WhimCollection visitors = whim_group(Ledger);
    for (int round = 0; round < 8; round++) {
        WhimFuture *introduction = whim_future(), *visits = whim_future();
        whim_spawn(introduce, &(Done){whim_fulfil(introduction)});
        Address address = *(const Address *)whim_wait(introduction);
        whim_future_free(introduction);
        EXPECT(whim_rank_of(address.chare) == address.rank);
        whim_broadcast(visitors, pay_visit, &(Visit){address, whim_fulfil(visits)});
        EXPECT(await_int64(visits) == visitors.size);
        EXPECT(whim_local(address.chare) == NULL);
    }
}

WHIM_METHOD(Task, interrupt, Done)
{
    whim_reply(args->done, NULL, 0);
    whim_end(self);
}

WHIM_METHOD(Ledger, poll_for_entry, WhimNothing)
{
    if (!self->count)
        whim_send(whim_self(self), poll_for_entry, args);
}

WHIM_METHOD(Ledger, spawn_and_poll, WhimNothing)
{
    whim_spawn(interrupt, &(Done){whim_callback(whim_self(self), enter, 0)});
    whim_send(whim_self(self), poll_for_entry, args);
}

static void messages_do_not_starve_seeds(void)
{
    WhimCollection ledgers = whim_group(Ledger);
    whim_broadcast(ledgers, spawn_and_poll, WHIM_NOTHING);
    EXPECT(entries_when_quiet(whim_at(ledgers, 0)) == 1);
}

WHIM_METHOD(Task, linger, WhimNothing)
{
    self->owned = strdup("a chare that never ended was destroyed");
}

/* Last, so that the driver has returned. The caller reads the line. */
static void the_job_outlasts_its_seeds(void)
{
    whim_spawn(linger, WHIM_NOTHING);
}

const Scenario scenarios[] = {
    SCENARIO(a_recursion_adds_up),
    SCENARIO(each_seed_runs_and_ends_once_before_quiescence),
    SCENARIO(a_handle_works_from_every_worker),
    SCENARIO(messages_do_not_starve_seeds),
    SCENARIO(the_job_outlasts_its_seeds),
    {},
};
