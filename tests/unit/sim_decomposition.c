/* The cube, the pieces' key ranges and their slices of the files. */
#include "sim_suites.h"

#include "domain/decomposition.h"
#include "domain/slice.h"

static const Tally boxes[] = {
    {.low = {-1, 0, 5}, .high = {7, 1, 5}},
    {.low = {0, 0, 0}, .high = {0, 0, 0}},
    {.low = {1e20, -1e20, 3}, .high = {1e20, -1e20, 3}},
    {.low = {1e15, 0, 0}, .high = {1e15 + 0.125, 0, 0}},
    {.low = {0, 0, 0}, .high = {1e-320, 0, 0}},
};

START_TEST(the_cube_holds_its_bounds)
{
    Cube cube = cube_around(&boxes[_i]);
    ck_assert(isnormal(cube.per_side) && cube_holds(&cube, &boxes[_i]));
}

START_TEST(the_cube_has_a_margin_and_outlasts_small_changes)
{
    Tally bounds = {.low = {-1, 0, 5}, .high = {7, 1, 5}};
    Cube cube = cube_around(&bounds);
    ck_assert(cube_holds(&cube, &(Tally){.low = {-1.5, 0, 5}, .high = {7.5, 1, 5}}));
    ck_assert(!cube_holds(&cube, &(Tally){.low = {-2, 0, 5}, .high = {7, 1, 5}}));
    ck_assert(!cube_holds(&cube, &(Tally){.low = {-1, 0, 5}, .high = {7, 1, 10.01}}));
    bounds.high[0] += 0.1;
    Cube later = cube_around(&bounds);
    ck_assert(cubes_equal(&cube, &later));
    bounds.high[0] += 1;
    later = cube_around(&bounds);
    ck_assert(!cubes_equal(&cube, &later));
}

START_TEST(no_particles_have_a_cube_too)
{
    Tally nothing = tally_empty();
    Cube cube = cube_around(&nothing);
    ck_assert(cube.per_side == 1 && cube_holds(&cube, &nothing) && bounds_extent(&nothing) == 0);
}

static void assert_covers_the_curve(const KeyRange *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ck_assert(ranges[i].begin == (i ? ranges[i - 1].end : 0) && ranges[i].begin <= ranges[i].end);
    ck_assert_uint_eq(ranges[count - 1].end, KEY_END);
}

START_TEST(ranges_share_the_work_whatever_the_order_of_samples)
{
    enum { SAMPLES = 1000, HEAVIEST = 10 };
    WorkSample sorted[SAMPLES];
    WorkSample shuffled[SAMPLES];
    double total = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        sorted[i] = shuffled[i * 387 % SAMPLES] = (WorkSample){5 + i * i, 2, i < 300 ? HEAVIEST / 2.0 : 0.35};
        total += 2 * sorted[i].cost;
    }
    size_t count = (size_t)_i;
    KeyRange ranges[16];
    KeyRange again[16];
    double loads[16];
    prepare_samples(shuffled, SAMPLES);
    split_curve(sorted, SAMPLES, BY_WORK, ranges, count);
    split_curve(shuffled, SAMPLES, BY_WORK, again, count);
    assert_covers_the_curve(ranges, count);
    ck_assert_mem_eq(ranges, again, count * sizeof *ranges);
    weigh_ranges(sorted, SAMPLES, ranges, count, loads);
    for (size_t range = 0; range < count; range++) {
        double work = 0;
        for (size_t i = 0; i < SAMPLES; i++)
            if (sorted[i].key >= ranges[range].begin && sorted[i].key < ranges[range].end)
                work += 2 * sorted[i].cost;
        ck_assert_double_eq_tol(loads[range], work, 1e-9);
        ck_assert_double_eq_tol(work, total / (double)count, HEAVIEST);
    }
}

START_TEST(few_equal_or_idle_samples_still_cover_the_curve)
{
    const WorkSample samples[] = {{9, 0, 1}, {9, 4, 1}, {9, 4, 1}, {KEY_END - 1, 1, 1}};
    KeyRange ranges[7];
    split_curve(_i ? samples : NULL, (size_t)_i, BY_EVALUATIONS, ranges, 7);
    assert_covers_the_curve(ranges, 7);
}

START_TEST(boundaries_are_round_and_close_to_their_samples)
{
    constexpr uint64_t GAP = (UINT64_C(1) << 40) + 12345;
    const WorkSample samples[] = {{GAP, 1, 1}, {2 * GAP, 1, 1}};
    KeyRange ranges[2];
    split_curve(samples, 2, BY_WORK, ranges, 2);
    ck_assert_uint_eq(ranges[0].end % (UINT64_C(1) << 36), 0);
    ck_assert_uint_le(2 * GAP - ranges[0].end, GAP / 16);
}

START_TEST(samples_without_a_cost_get_the_mean)
{
    WorkSample samples[] = {{1, 1, 10}, {2, 50, 0}, {3, 3, 30}, {4, 1, 0}};
    prepare_samples(samples, 3);
    prepare_samples(&samples[3], 1);
    ck_assert(samples[0].cost == 10 && samples[1].cost == 25 && samples[3].cost > 0);
}

START_TEST(ranks_without_pieces_get_no_keys)
{
    const WorkSample samples[] = {{0, 1, 1}, {10, 1, 2}, {25, 1, 3}};
    const Share expected[] = {
        {{0, 0}, 0}, {{0, 25}, 2}, {{25, 25}, 0}, {{25, KEY_END}, 1}, {{KEY_END, KEY_END}, 0}};
    Share shares[5] = {[1].piece_count = 2, [3].piece_count = 1};
    share_curve(samples, 3, shares, 5);
    ck_assert_mem_eq(shares, expected, sizeof expected);
}

START_TEST(heavy_pieces_leave_no_rank_empty)
{
    int plans[][5] = {{1, 3, 3, 3, 3}, {0, 0, 0, 0, 2}, {0, 1, 1, 2, 3}};
    const int expected[][5] = {{0, 1, 2, 3, 3}, {0, 0, 1, 2, 3}, {0, 1, 1, 2, 3}};
    for (int plan = 0; plan < 3; plan++)
        leave_no_rank_empty(plans[plan], 5, 4);
    ck_assert(memcmp(plans, expected, sizeof expected) == 0);
}

START_TEST(pieces_keep_their_ranges_inside_a_share)
{
    KeyRange pieces[] = {{0, 10}, {10, 20}, {20, 30}, {30, 40}, {40, 50}, {50, KEY_END}};
    const Share shares[] = {{{0, 15}, 3}, {{15, 15}, 0}, {{15, KEY_END}, 3}};
    const KeyRange expected[] = {{0, 10}, {10, 15}, {15, KEY_END}, {0, 40}, {40, 50}, {50, KEY_END}};
    fit_to_shares(pieces, shares, 3);
    ck_assert_mem_eq(pieces, expected, sizeof expected);
}

START_TEST(slices_tile_the_file)
{
    const uint64_t totals[] = {0, 1, 5, 24, 25, UINT32_MAX};
    uint64_t next = 0;
    for (int64_t index = 0; index < 24; index++) {
        Slice slice = slice_of(totals[_i], index, 24);
        ck_assert_uint_eq(slice.first, next);
        next += slice.count;
        if (slice.count)
            ck_assert(slice.first / slice.stride == (uint64_t)index &&
                      (next - 1) / slice.stride == (uint64_t)index);
    }
    ck_assert_uint_eq(next, totals[_i]);
}

TCase *decomposition_tests(void)
{
    TCase *tests = tcase_create("decomposition");
    tcase_add_loop_test(tests, the_cube_holds_its_bounds, 0, LENGTH(boxes));
    tcase_add_test(tests, the_cube_has_a_margin_and_outlasts_small_changes);
    tcase_add_test(tests, no_particles_have_a_cube_too);
    tcase_add_loop_test(tests, ranges_share_the_work_whatever_the_order_of_samples, 1, 9);
    tcase_add_loop_test(tests, few_equal_or_idle_samples_still_cover_the_curve, 0, 5);
    tcase_add_test(tests, boundaries_are_round_and_close_to_their_samples);
    tcase_add_test(tests, samples_without_a_cost_get_the_mean);
    tcase_add_test(tests, ranks_without_pieces_get_no_keys);
    tcase_add_test(tests, heavy_pieces_leave_no_rank_empty);
    tcase_add_test(tests, pieces_keep_their_ranges_inside_a_share);
    tcase_add_loop_test(tests, slices_tile_the_file, 0, 6);
    return tests;
}
