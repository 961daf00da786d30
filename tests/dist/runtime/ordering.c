/* The order in which waiting messages run, which depends on whether chaos is on. */
#include "scenario.h"

enum { TICKETS = 64 };

typedef struct {
    int served[TICKETS];
    int count;
} Counter;
WHIM_CHARE(Counter);

typedef struct {
    int number;
    WhimCallback done;
} Ticket;

WHIM_METHOD(Counter, serve, Ticket)
{
    self->served[self->count++] = args->number;
    if (self->count == TICKETS)
        whim_reply(args->done, self->served, sizeof self->served);
}

typedef struct {
    bool prioritised;
    WhimCallback done;
} Queue;

WHIM_METHOD(Counter, queue_up, Queue)
{
    for (int i = 0; i < TICKETS; i++) {
        int number = args->prioritised ? i * 27 % TICKETS : i;
        whim_send(whim_self(self), serve, &(Ticket){number, args->done},
                  .priority = args->prioritised ? number - TICKETS / 2 : 0);
    }
}

static bool served_in_order(bool prioritised)
{
    WhimFuture *done = whim_future();
    whim_send(whim_chare(Counter, whim_rank_count() - 1), queue_up, &(Queue){prioritised, whim_fulfil(done)});
    const int *served = whim_wait(done);
    bool in_order = true;
    for (int i = 0; i < TICKETS; i++)
        in_order &= served[i] == i;
    whim_future_free(done);
    return in_order;
}

static void the_lowest_priority_runs_first(void)
{
    EXPECT(served_in_order(true));
}

static void chaos_reorders(void)
{
    EXPECT(!served_in_order(false));
}

const Scenario scenarios[] = {
    SCENARIO(the_lowest_priority_runs_first),
    SCENARIO(chaos_reorders),
    {},
};
