/* Reductions give the results of formulas that know nothing of the layout. */
#include "scenario.h"

#include <math.h>
#include <string.h>

typedef struct {
    WhimCallback done;
    int64_t rounds_heard;
} Voter;
WHIM_CHARE(Voter);

static const int64_t sizes[] = {1, 2, 3, 13, 200};
enum { SIZE_COUNT = sizeof sizes / sizeof *sizes, BUILT_INS = 6 };

typedef struct {
    WhimCallback done[BUILT_INS];
} Ballots;

WHIM_METHOD(Voter, vote_in_built_ins, Ballots)
{
    int64_t index = whim_index(self), integers[] = {index, -index};
    double reals[] = {0.5 * index, index == whim_self(self).collection.size / 2 ? NAN : 1};
    whim_contribute(self, WHIM_SUM_INT64, integers, 2, args->done[0]);
    whim_contribute(self, WHIM_MIN_INT64, integers, 2, args->done[1]);
    whim_contribute(self, WHIM_MAX_INT64, integers, 2, args->done[2]);
    whim_contribute(self, WHIM_SUM_DOUBLE, reals, 2, args->done[3]);
    whim_contribute(self, WHIM_MIN_DOUBLE, reals, 2, args->done[4]);
    whim_contribute(self, WHIM_MAX_DOUBLE, reals, 2, args->done[5]);
}

static void built_ins_work_on_each_value(void)
{
    for (int i = 0; i < SIZE_COUNT; i++) {
        WhimFuture *results[BUILT_INS];
        Ballots ballots;
        for (int kind = 0; kind < BUILT_INS; kind++)
            ballots.done[kind] = whim_fulfil(results[kind] = whim_future());
        whim_broadcast(whim_array(Voter, sizes[i]), vote_in_built_ins, &ballots);
        int64_t last = sizes[i] - 1, sum = last * sizes[i] / 2;
        const int64_t expected[3][2] = {{sum, -sum}, {0, -last}, {last, 0}};
        for (int kind = 0; kind < 3; kind++) {
            const int64_t *integers = whim_wait(results[kind]);
            const double *reals = whim_wait(results[3 + kind]);
            EXPECT(integers[0] == expected[kind][0] && integers[1] == expected[kind][1]);
            EXPECT(reals[0] == 0.5 * expected[kind][0] && isnan(reals[1]));
        }
        for (int kind = 0; kind < BUILT_INS; kind++)
            whim_future_free(results[kind]);
    }
}

enum { TERMS = 700 };

/* Of such different magnitudes that any other bracketing rounds differently. */
static double term(int64_t index, int position)
{
    return ldexp(sin(index + 1000.0 * position), (int)((index * 7 + position) % 40));
}

static double pairwise_sum(int64_t first, int64_t count, int position)
{
    if (count == 1)
        return term(first, position);
    int64_t half = 1;
    while (2 * half < count)
        half *= 2;
    return pairwise_sum(first, half, position) + pairwise_sum(first + half, count - half, position);
}

WHIM_METHOD(Voter, vote_terms, Done)
{
    double terms[TERMS];
    for (int position = 0; position < TERMS; position++)
        terms[position] = term(whim_index(self), position);
    whim_contribute(self, WHIM_SUM_DOUBLE, terms, TERMS, args->done);
}

static void sums_have_the_bits_of_a_pairwise_sum(void)
{
    for (int i = 0; i < SIZE_COUNT; i++) {
        WhimFuture *result = whim_future();
        whim_broadcast(whim_array(Voter, sizes[i]), vote_terms, &(Done){whim_fulfil(result)});
        const double *sums = whim_wait(result);
        for (int position = 0; position < TERMS; position++)
            EXPECT(sums[position] == pairwise_sum(0, sizes[i], position));
        whim_future_free(result);
    }
}

typedef struct {
    int64_t first, end;
} Interval;

WHIM_REDUCER(adjoin, Interval)
{
    EXPECT(into->end == from->first);
    into->end = from->end;
}

WHIM_METHOD(Voter, vote_interval, Done)
{
    whim_contribute(self, &adjoin, &(Interval){whim_index(self), whim_index(self) + 1}, 1, args->done);
}

static void custom_reducers_fold_in_index_order(void)
{
    for (int i = 0; i < SIZE_COUNT; i++) {
        WhimFuture *result = whim_future();
        whim_broadcast(whim_array(Voter, sizes[i]), vote_interval, &(Done){whim_fulfil(result)});
        const Interval *interval = whim_wait(result);
        EXPECT(interval->first == 0 && interval->end == sizes[i]);
        whim_future_free(result);
    }
}

WHIM_METHOD(Voter, vote_bytes, Done)
{
    unsigned char bytes[5];
    memset(bytes, (int)whim_index(self), sizeof bytes);
    whim_contribute(self, WHIM_GATHER, bytes, whim_index(self) % sizeof bytes, args->done);
}

static void gathers_join_unequal_counts(void)
{
    for (int i = 0; i < SIZE_COUNT; i++) {
        WhimFuture *result = whim_future();
        whim_broadcast(whim_array(Voter, sizes[i]), vote_bytes, &(Done){whim_fulfil(result)});
        const unsigned char *bytes = whim_wait(result);
        size_t at = 0;
        for (int64_t index = 0; index < sizes[i]; index++)
            for (int copy = 0; copy < index % 5; copy++, at++)
                EXPECT(at < whim_future_size(result) && bytes[at] == index);
        EXPECT(at == whim_future_size(result));
        whim_future_free(result);
    }
}

enum { ROUNDS = 100, VOTERS = 11 };

WHIM_METHOD(Voter, hear_result, WhimReply)
{
    EXPECT(*(const int64_t *)whim_data(args) == args->tag * VOTERS);
    if (++self->rounds_heard == ROUNDS)
        whim_contribute(self, WHIM_BARRIER, NULL, 0, self->done);
}

WHIM_METHOD(Voter, vote_ahead, Done)
{
    self->done = args->done;
    for (int64_t round = 0; round < ROUNDS; round++)
        whim_contribute(self, WHIM_SUM_INT64, &round, 1,
                        whim_callback_all(whim_self(self).collection, hear_result, round));
}

static void overlapping_rounds_stay_apart(void)
{
    WhimFuture *done = whim_future();
    whim_broadcast(whim_array(Voter, VOTERS), vote_ahead, &(Done){whim_fulfil(done)});
    await_nothing(done);
}

const Scenario scenarios[] = {
    SCENARIO(built_ins_work_on_each_value),        SCENARIO(sums_have_the_bits_of_a_pairwise_sum),
    SCENARIO(custom_reducers_fold_in_index_order), SCENARIO(gathers_join_unequal_counts),
    SCENARIO(overlapping_rounds_stay_apart),       {0},
};
