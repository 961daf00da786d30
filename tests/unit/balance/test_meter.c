/* The meter, on a clock that the tests keep. */
#include "../suite.h"
#include "object/meter.h"

enum { QUICK, HEAVY };
enum { ELEMENTS = 4, CALLS = 1000000 };

static Meter meter;
static Nanoseconds now;
static int timings;

static Nanoseconds call(uint32_t method, Nanoseconds duration)
{
    now += duration;
    if (meter_skips(&meter, method))
        return 0;
    timings++;
    return meter_charge(&meter, method, now - duration, now);
}

START_TEST(quick_calls_are_seldom_timed_but_add_up)
{
    Nanoseconds loads[ELEMENTS] = {};
    for (int i = 0; i < CALLS * ELEMENTS; i++)
        loads[i % ELEMENTS] += call(QUICK, 50 * (1 + i % ELEMENTS));
    ck_assert_int_lt(timings, CALLS * ELEMENTS / 25);
    for (int i = 0; i < ELEMENTS; i++)
        ck_assert_double_eq_tol((double)loads[i] / CALLS / (1 + i), 50, 2);
}
END_TEST

START_TEST(a_heavy_method_after_quick_ones_counts_exactly)
{
    for (int step = 0; step < 10; step++) {
        for (int i = 0; i < 20000; i++)
            call(QUICK, 50);
        ck_assert_int_eq(call(HEAVY, MILLISECOND), MILLISECOND);
    }
}
END_TEST

START_TEST(a_method_that_turns_slow_is_soon_timed_in_full)
{
    for (int i = 0; i < 20000; i++)
        call(QUICK, 50);
    Nanoseconds load = 0;
    for (int i = 0; i < 1000; i++) {
        Nanoseconds charged = call(QUICK, MILLISECOND);
        ck_assert(charged == MILLISECOND || (charged == 0 && load == 0 && i < 64));
        load += charged;
    }
}
END_TEST

static void reset(void)
{
    meter = (Meter){};
    timings = 0;
}

int main(void)
{
    TCase *tests = tcase_create("meter");
    tcase_set_timeout(tests, 0);
    tcase_add_checked_fixture(tests, reset, NULL);
    tcase_add_test(tests, quick_calls_are_seldom_timed_but_add_up);
    tcase_add_test(tests, a_heavy_method_after_quick_ones_counts_exactly);
    tcase_add_test(tests, a_method_that_turns_slow_is_soon_timed_in_full);
    Suite *suite = suite_create("meter");
    suite_add_tcase(suite, tests);
    return run_suite(suite);
}
