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
        sorted[i] = shuffled[i * 387 % SAMPLES] = (WorkSample){5 + i * i, i < 300 ? HEAVIEST : 0.7};
        total += sorted[i].work;
    }
    size_t count = (size_t)_i;
    KeyRange ranges[16];
    KeyRange again[16];
    split_curve(sorted, SAMPLES, ranges, count);
    split_curve(shuffled, SAMPLES, again, count);
    assert_covers_the_curve(ranges, count);
    ck_assert_mem_eq(ranges, again, count * sizeof *ranges);
    for (size_t range = 0; range < count; range++) {
        double work = 0;
        for (size_t i = 0; i < SAMPLES; i++)
            work += sorted[i].key >= ranges[range].begin && sorted[i].key < ranges[range].end ? sorted[i].work
                                                                                              : 0;
        ck_assert_double_eq_tol(work, total / (double)count, HEAVIEST);
    }
}

START_TEST(few_equal_or_idle_samples_still_cover_the_curve)
{
    const WorkSample samples[] = {{9, 0}, {9, 4}, {9, 4}, {KEY_END - 1, 1}};
    KeyRange ranges[7];
    split_curve(_i ? samples : NULL, (size_t)_i, ranges, 7);
    assert_covers_the_curve(ranges, 7);
}

START_TEST(ranks_without_pieces_get_no_keys)
{
    const KeyRange pieces[] = {{0, 10}, {10, 25}, {25, KEY_END}};
    const KeyRange expected[] = {{0, 0}, {0, 25}, {25, 25}, {25, KEY_END}, {KEY_END, KEY_END}};
    KeyRange ranks[5];
    join_by_rank(pieces, (int[]){1, 1, 3}, 3, ranks, 5);
    ck_assert_mem_eq(ranks, expected, sizeof expected);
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
    tcase_add_test(tests, ranks_without_pieces_get_no_keys);
    tcase_add_loop_test(tests, slices_tile_the_file, 0, 6);
    return tests;
}
