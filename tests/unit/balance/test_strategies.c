#include "../suite.h"

#include <check.h>
#include <math.h>
#include <whimbrel/balance.h>

enum { MOST_ELEMENTS = 60, MOST_WORKERS = 9, CASES = 2000 };

typedef struct {
    WhimStrategy *strategy;
    int worker_count, count;
    double loads[6];
    int before[6], after[6];
} Example;

static const Example examples[] = {
    {whim_greedy, 2, 5, {1, 5, 2, 4, 2}, {0, 0, 0, 0, 0}, {1, 0, 1, 1, 0}},
    {whim_greedy, 3, 4, {1, 1, 1, 1}, {2, 2, 2, 2}, {0, 1, 2, 0}},
    {whim_greedy, 3, 3, {0, 0, 0}, {2, 0, 1}, {2, 0, 1}},
    {whim_refine, 2, 5, {3, 2, 1, 1, 1}, {0, 0, 0, 0, 1}, {1, 0, 0, 0, 1}},
    {whim_refine, 2, 3, {100, 1.5, 98.5}, {0, 0, 1}, {0, 0, 1}}, /* near enough */
    {whim_refine, 4, 2, {1, 1}, {3, 3}, {0, 3}},                 /* each is above the mean */
    {whim_refine, 2, 2, {9, 1}, {0, 1}, {0, 1}},                 /* no move helps */
    {whim_in_order, 2, 5, {4, 1, 1, 1, 1}, {1, 1, 0, 0, 0}, {0, 1, 1, 1, 1}},
    {whim_in_order, 2, 4, {0, 0, 0, 0}, {1, 1, 1, 1}, {0, 0, 1, 1}},
    {whim_in_order, 2, 4, {0, 1, 1, 0}, {1, 1, 1, 1}, {0, 0, 1, 1}},
};

START_TEST(plans_match_worked_examples)
{
    Example example = examples[_i];
    example.strategy(&(WhimLoads){example.count, example.loads, example.worker_count}, example.before);
    ck_assert_mem_eq(example.before, example.after, sizeof example.after);
}
END_TEST

typedef struct {
    int count, worker_count;
    double loads[MOST_ELEMENTS], mean, heaviest;
    int before[MOST_ELEMENTS], after[MOST_ELEMENTS];
} Trial;

static int draw(uint64_t *state, int limit)
{
    *state = (*state + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (int)((*state >> 33) % (uint64_t)limit);
}

static Trial run_trial(WhimStrategy *strategy, uint64_t seed)
{
    Trial trial = {};
    trial.count = 1 + draw(&seed, MOST_ELEMENTS);
    trial.worker_count = 1 + draw(&seed, MOST_WORKERS);
    int occupied = 1 + draw(&seed, trial.worker_count);
    for (int i = 0; i < trial.count; i++) {
        trial.loads[i] = pow(draw(&seed, 8), 3);
        trial.before[i] = trial.after[i] = draw(&seed, occupied);
        trial.mean += trial.loads[i] / trial.worker_count;
        trial.heaviest = fmax(trial.heaviest, trial.loads[i]);
    }
    strategy(&(WhimLoads){trial.count, trial.loads, trial.worker_count}, trial.after);
    return trial;
}

static double busiest(const Trial *trial, const int *workers)
{
    double totals[MOST_WORKERS] = {}, largest = 0;
    for (int i = 0; i < trial->count; i++) {
        if (workers[i] < 0 || workers[i] >= trial->worker_count)
            return INFINITY;
        totals[workers[i]] += trial->loads[i];
        largest = fmax(largest, totals[workers[i]]);
    }
    return largest;
}

static WhimStrategy *const strategies[] = {whim_greedy, whim_refine, whim_in_order};

START_TEST(no_worker_exceeds_the_mean_by_more_than_an_element)
{
    for (uint64_t seed = 0; seed < CASES; seed++) {
        Trial trial = run_trial(strategies[_i], seed);
        double tolerance = strategies[_i] == whim_refine ? 0.02 * trial.mean : 0;
        ck_assert_double_le(busiest(&trial, trial.after),
                            trial.mean + fmax(trial.heaviest, tolerance) + 1e-9);
    }
}
END_TEST

START_TEST(refining_never_makes_it_worse)
{
    for (uint64_t seed = 0; seed < CASES; seed++) {
        Trial trial = run_trial(whim_refine, seed);
        ck_assert_double_le(busiest(&trial, trial.after), busiest(&trial, trial.before));
    }
}
END_TEST

START_TEST(order_is_preserved)
{
    for (uint64_t seed = 0; seed < CASES; seed++) {
        Trial trial = run_trial(whim_in_order, seed);
        for (int i = 1; i < trial.count; i++)
            ck_assert_int_le(trial.after[i - 1], trial.after[i]);
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("strategies");
    tcase_set_timeout(tests, 0);
    tcase_add_loop_test(tests, plans_match_worked_examples, 0, sizeof examples / sizeof *examples);
    tcase_add_loop_test(tests, no_worker_exceeds_the_mean_by_more_than_an_element, 0,
                        sizeof strategies / sizeof *strategies);
    tcase_add_test(tests, refining_never_makes_it_worse);
    tcase_add_test(tests, order_is_preserved);
    Suite *suite = suite_create("balance");
    suite_add_tcase(suite, tests);
    return run_suite(suite);
}
