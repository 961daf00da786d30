#include "../runtime/scenario.h"
#include "in_chaos.h"

#include <math.h>

enum { ELEMENTS = 13, STEPS = 10, NAP_MILLISECONDS = 2 };

typedef struct {
    double value, from_left;
    int arrivals;
    WhimCallback done;
} Link;
typedef Link Piece;

static void link_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Link *)object);
}

WHIM_CHARE(Link, .pack = link_pack);
WHIM_CHARE(Piece, .pack = link_pack, .declares_load = true, .changes_process_only_at_sync = true);

static int job_workers(void)
{
    return whim_rank_count() * whim_worker_count();
}

static WhimBalanceReport balance(WhimCollection array, WhimStrategy *strategy)
{
    WhimFuture *done = whim_future();
    whim_balance(array, strategy, whim_fulfil(done));
    WhimBalanceReport report = *(const WhimBalanceReport *)whim_wait(done);
    whim_future_free(done);
    return report;
}

static void rotate(const WhimLoads *loads, int *workers)
{
    for (int64_t i = 0; i < loads->count; i++)
        workers[i] = (workers[i] + 1) % loads->worker_count;
}

static void scatter(const WhimLoads *loads, int *workers)
{
    static uint32_t state;
    for (int64_t i = 0; i < loads->count; i++) {
        state = (state + 1) * 0x9e3779b1U;
        workers[i] = (int)(state >> 16) % loads->worker_count;
    }
}

static void step_when_ready(Link *self)
{
    if (++self->arrivals < 2)
        return;
    self->arrivals = 0;
    self->value = sqrt(self->value + 3 * self->from_left + (double)whim_index(self));
    whim_contribute(self, WHIM_SUM_DOUBLE, &self->value, 1, self->done);
}

WHIM_METHOD(Link, link_hear, double)
{
    self->from_left = *args;
    step_when_ready(self);
}

WHIM_METHOD(Link, link_step, Done)
{
    whim_send(whim_at(whim_self(self).collection, (whim_index(self) + 1) % ELEMENTS), link_hear,
              &self->value);
    self->done = args->done;
    step_when_ready(self);
}

/* Odd steps have a balancing after them. Even ones race with another, which nobody waits for. */
static void run_chain(WhimStrategy *strategy, double sums[STEPS])
{
    WhimCollection chain = whim_array(Link, ELEMENTS);
    for (int step = 0; step < STEPS; step++) {
        WhimFuture *sum = whim_future();
        whim_broadcast(chain, link_step, &(Done){whim_fulfil(sum)});
        if (strategy && step % 2 == 0)
            whim_balance(chain, strategy, (WhimCallback){});
        sums[step] = *(const double *)whim_wait(sum);
        whim_future_free(sum);
        if (strategy && step % 2 == 1)
            balance(chain, strategy);
    }
}

static void results_match_the_unbalanced_run(void)
{
    WhimStrategy *const strategies[] = {whim_greedy, whim_refine, whim_in_order, rotate, scatter, NULL};
    double expected[STEPS], sums[STEPS];
    run_chain(NULL, expected);
    for (WhimStrategy *const *strategy = strategies; *strategy; strategy++) {
        run_chain(*strategy, sums);
        for (int step = 0; step < STEPS; step++)
            EXPECT(sums[step] == expected[step]);
    }
}

WHIM_METHOD(Piece, piece_work, Done)
{
    whim_add_load(self, (double)whim_index(self));
    int place = whim_rank() * whim_worker_count() + whim_worker();
    whim_contribute(self, WHIM_GATHER, &place, sizeof place, args->done);
}

/* Returns where the pieces are. The future is left to the job. */
static const int *work(WhimCollection pieces)
{
    WhimFuture *places = whim_future();
    whim_broadcast(pieces, piece_work, &(Done){whim_fulfil(places)});
    return whim_wait(places);
}

static int rounds_of_work;

static void all_to_the_last(const WhimLoads *loads, int *workers)
{
    EXPECT(loads->count == ELEMENTS && loads->worker_count == job_workers());
    for (int i = 0; i < ELEMENTS; i++) {
        EXPECT(loads->loads[i] == rounds_of_work * i);
        workers[i] = loads->worker_count - 1;
    }
}

static void declared_loads_decide_and_are_reset(void)
{
    WhimCollection pieces = whim_array(Piece, ELEMENTS);
    for (rounds_of_work = 0; rounds_of_work < 3; rounds_of_work++)
        work(pieces);
    EXPECT(balance(pieces, all_to_the_last).imbalance_after == job_workers());

    const int *places = work(pieces);
    for (int i = 0; i < ELEMENTS; i++) {
        EXPECT(places[i] / whim_worker_count() == whim_rank_count() - 1);
        EXPECT(in_chaos() || places[i] == job_workers() - 1);
    }
    rounds_of_work = 1;
    WhimBalanceReport report = balance(pieces, all_to_the_last);
    EXPECT(in_chaos() || (report.moved == 0 && report.imbalance_before == job_workers()));

    work(pieces);
    EXPECT(balance(pieces, whim_greedy).imbalance_after < 1.1);
    EXPECT(balance(pieces, rotate).moved == (job_workers() > 1 ? ELEMENTS : 0));
}

WHIM_METHOD(Link, link_nap, Done)
{
    nap_milliseconds(NAP_MILLISECONDS);
    whim_add_load(self, 1000);
    whim_migrate(whim_self(self), whim_rank_count() - 1, 0, args->done);
}

/* A nap is never shorter than asked, however busy the machine. */
static void expect_a_nap(const WhimLoads *loads, int *)
{
    EXPECT(loads->loads[0] >= 1000 + NAP_MILLISECONDS * 1e-3 && loads->loads[1] < 1000);
}

static void measured_load_travels_with_its_element(void)
{
    WhimCollection chain = whim_array(Link, 2);
    WhimFuture *moved = whim_future();
    whim_send(whim_at(chain, 0), link_nap, &(Done){whim_fulfil(moved)});
    await_nothing(moved);
    EXPECT(balance(chain, expect_a_nap).moved == 0);
}

static void balancing_is_not_load(void)
{
    WhimCollection chain = whim_array(Link, ELEMENTS);
    for (int round = 0; round < 3; round++) {
        WhimBalanceReport report = balance(chain, whim_greedy);
        EXPECT(report.moved == 0 && report.imbalance_before == 1);
    }
}

static void an_empty_array_is_in_balance(void)
{
    WhimBalanceReport report = balance(whim_array(Piece, 0), whim_greedy);
    EXPECT(report.moved == 0 && report.imbalance_before == 1 && report.imbalance_after == 1);
}

const Scenario scenarios[] = {
    SCENARIO(results_match_the_unbalanced_run),       SCENARIO(declared_loads_decide_and_are_reset),
    SCENARIO(measured_load_travels_with_its_element), SCENARIO(balancing_is_not_load),
    SCENARIO(an_empty_array_is_in_balance),           {0},
};
