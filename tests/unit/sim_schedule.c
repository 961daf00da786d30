/* The block time step schedule. */
#include "sim_suites.h"

#include "sim/schedule.h"

START_TEST(rungs_meet_like_the_marks_on_a_ruler)
{
    const uint32_t expected[] = {0, 3, 2, 3, 1, 3, 2, 3, 0};
    for (int eighth = 0; eighth <= 8; eighth++)
        ck_assert_uint_eq(active_rung(TICKS_PER_BIG_STEP / 8 * (Tick)eighth), expected[eighth]);
    ck_assert_uint_eq(active_rung(next_tick(0, DEEPEST_RUNG)), DEEPEST_RUNG);
    ck_assert_uint_eq(active_rung(TICKS_PER_BIG_STEP - 1), DEEPEST_RUNG);
}

/* Particles change rung at will. Each must be kicked for exactly as long as it has drifted whenever it is
 * active, and all must meet at the end. */
START_TEST(kicks_keep_pace_with_drifts)
{
    enum { PARTICLES = 5 };
    const double big_step = 3;
    const BigStep step = {.start = {1, 0}, .length = big_step};
    uint32_t rungs[PARTICLES] = {0};
    double kicked[PARTICLES] = {0};
    double drifted = 0;
    uint32_t random = (uint32_t)_i;
    Tick tick = 0;
    while (tick < TICKS_PER_BIG_STEP) {
        Kick kick = half_kick(&step, tick, OPENING, DEEPEST_RUNG);
        uint32_t deepest = 0;
        for (int i = 0; i < PARTICLES; i++) {
            if (rungs[i] < kick.active_rung)
                continue;
            ck_assert_double_eq(kicked[i], drifted);
            random = random * 1664525 + 1013904223;
            rungs[i] = GREATER(kick.active_rung, (random >> 16) % (2 * (uint32_t)i + 1));
            kicked[i] += kick.duration[rungs[i]];
            deepest = GREATER(deepest, rungs[i]);
        }
        Tick end = next_tick(tick, deepest);
        drifted += passage_between(&step, tick, end).drift;
        tick = end;
        kick = half_kick(&step, tick, CLOSING, deepest);
        for (int i = 0; i < PARTICLES; i++)
            kicked[i] += rungs[i] >= kick.active_rung ? kick.duration[rungs[i]] : 0;
    }
    ck_assert(tick == TICKS_PER_BIG_STEP && drifted == big_step);
    for (int i = 0; i < PARTICLES; i++)
        ck_assert_double_eq(kicked[i], big_step);
}

TCase *schedule_tests(void)
{
    TCase *tests = tcase_create("schedule");
    tcase_add_test(tests, rungs_meet_like_the_marks_on_a_ruler);
    tcase_add_loop_test(tests, kicks_keep_pace_with_drifts, 0, 4);
    return tests;
}
