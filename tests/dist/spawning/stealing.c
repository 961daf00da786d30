/* Where and in what order seeds start. Chaos would disturb all of it. */
#include "../runtime/scenario.h"
#include "peak.h"

#include <stdatomic.h>

/* Far longer than an idle worker spins. */
enum { MILLISECONDS_TO_FALL_ASLEEP = 20 };

typedef struct {
    char bulk[200];
} Task;
WHIM_CHARE(Task);

static atomic_int arrived;

static void await_arrivals(int count)
{
    while (atomic_load_explicit(&arrived, memory_order_acquire) < count)
        nap_milliseconds(1);
}

/* It holds its worker until all the others have one too. */
WHIM_METHOD(Task, meet, WhimNothing)
{
    atomic_fetch_add_explicit(&arrived, 1, memory_order_release);
    await_arrivals(whim_worker_count() - 1);
    whim_end(self);
}

/* For one process. */
static void sleepers_steal_from_a_busy_driver(void)
{
    for (int round = 0; round < 3; round++) {
        atomic_store_explicit(&arrived, 0, memory_order_relaxed);
        nap_milliseconds(MILLISECONDS_TO_FALL_ASLEEP);
        for (int thief = 1; thief < whim_worker_count(); thief++)
            whim_spawn(meet, WHIM_NOTHING);
        await_arrivals(whim_worker_count() - 1);
        await_quiescence();
    }
}

enum { TICKETS = 6 };
static int served[TICKETS];

typedef struct {
    int number;
} Ticket;

WHIM_METHOD(Task, serve, Ticket)
{
    served[atomic_load_explicit(&arrived, memory_order_relaxed)] = args->number;
    atomic_fetch_add_explicit(&arrived, 1, memory_order_release);
}

static void expect_tickets_in_order(void)
{
    await_quiescence();
    for (int number = 0; number < TICKETS; number++)
        EXPECT(served[number] == number);
}

/* For one worker. */
static void the_owner_takes_the_newest_of_the_most_urgent(void)
{
    WhimChare chare = whim_chare(Task, 0);
    whim_spawn(serve, &(Ticket){1}, .priority = -2);
    whim_spawn(serve, &(Ticket){4});
    whim_send(chare, serve, &(Ticket){5}, .priority = 7);
    whim_spawn(serve, &(Ticket){3});
    whim_send(chare, serve, &(Ticket){2}, .priority = -1);
    whim_spawn(serve, &(Ticket){}, .priority = -2);
    expect_tickets_in_order();
}

/* For two workers. */
static void a_thief_takes_the_oldest(void)
{
    for (int number = 0; number < TICKETS; number++)
        whim_spawn(serve, &(Ticket){number});
    await_arrivals(TICKETS);
    expect_tickets_in_order();
}

enum { MOST_WORKERS = 64, VISITS_PER_WORKER = 8 };

typedef struct {
    bool reached[MOST_WORKERS];
    int count;
} Census;
WHIM_CHARE(Census);

WHIM_DECLARE_METHOD(Census, note_worker, WhimReply);

WHIM_METHOD(Task, visit, WhimChare)
{
    nap_milliseconds(1);
    whim_reply(whim_callback(*args, note_worker, whim_rank() * whim_worker_count() + whim_worker()), NULL, 0);
    whim_end(self);
}

/* Each visit is replaced until every worker has had one, so no timing decides the outcome. */
WHIM_METHOD(Census, note_worker, WhimReply)
{
    self->count += !self->reached[args->tag];
    self->reached[args->tag] = true;
    WhimChare census = whim_self(self);
    if (self->count < whim_rank_count() * whim_worker_count())
        whim_spawn(visit, &census);
}

WHIM_METHOD(Census, begin_census, WhimNothing)
{
    int count = whim_rank_count() * whim_worker_count();
    EXPECT(count <= MOST_WORKERS);
    WhimChare census = whim_self(self);
    for (int i = 0; i < VISITS_PER_WORKER * count; i++)
        whim_spawn(visit, &census);
}

/* The later rounds need requests that were renewed, and one begins on another rank. */
static void seeds_reach_every_worker(void)
{
    for (int round = 0; round < 3; round++) {
        whim_send(whim_chare(Census, round == 2 ? whim_rank_count() - 1 : 0), begin_census, WHIM_NOTHING);
        await_quiescence();
    }
}

WHIM_METHOD(Task, branch, Ticket)
{
    for (int child = 0; child < 2 && args->number > 0; child++)
        whim_spawn(branch, &(Ticket){args->number - 1});
    whim_end(self);
}

/* Breadth first, or without reuse, these half a million chares would take over 80 MiB. */
static void a_recursion_needs_little_memory(void)
{
    peak_growth_mebibytes();
    whim_spawn(branch, &(Ticket){18});
    EXPECT(peak_growth_mebibytes() < 24);
}

WHIM_METHOD(Task, check_alignment, Ticket)
{
    enum { CACHE_LINE = 64 };
    EXPECT((uintptr_t)args % CACHE_LINE == 0);
    whim_end(self);
}

/* A thief keeps a seed's memory, which would slow it and its victim if a chare shared the cache line. */
static void seeds_begin_on_a_cache_line(void)
{
    for (int number = 0; number < TICKETS; number++)
        whim_spawn(check_alignment, &(Ticket){number});
    await_quiescence();
}

const Scenario scenarios[] = {
    SCENARIO(sleepers_steal_from_a_busy_driver),
    SCENARIO(the_owner_takes_the_newest_of_the_most_urgent),
    SCENARIO(a_thief_takes_the_oldest),
    SCENARIO(seeds_reach_every_worker),
    SCENARIO(a_recursion_needs_little_memory),
    SCENARIO(seeds_begin_on_a_cache_line),
    {},
};
