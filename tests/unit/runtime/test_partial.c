#include "collective/partial.h"
#include "core/hash.h"
#include "suites.h"

/* Neither associative nor commutative, so the result is a fingerprint of the bracketing. */
WHIM_REDUCER(fingerprint, uint64_t)
{
    *into = hash_mix(hash_mix(*into) + *from);
}

static uint64_t expected(int64_t first, int64_t count)
{
    if (count == 1)
        return first;
    int64_t half = 1;
    while (2 * half < count)
        half *= 2;
    return hash_mix(hash_mix(expected(first, half)) + expected(first + half, count - half));
}

/* Adds the members from `first` up to `end`, last first, as one worker would fold them. */
static void merge_range(Partial *whole, int64_t first, int64_t end, int64_t size)
{
    Partial collected = {0}, folded = {0};
    for (int64_t index = end - 1; index >= first; index--)
        partial_add(&collected, index, &index, sizeof index);
    partial_fold(&collected, &folded, &fingerprint, size);
    if (first < end)
        partial_merge(whole, folded.bytes, folded.size);
    partial_close(&collected);
    partial_close(&folded);
}

static bool folds_as_expected(int64_t first_cut, int64_t second_cut, int64_t size)
{
    Partial whole = {0}, folded = {0};
    merge_range(&whole, first_cut, second_cut, size);
    merge_range(&whole, second_cut, size, size);
    merge_range(&whole, 0, first_cut, size);
    partial_fold(&whole, &folded, &fingerprint, size);
    const Run *run = (const Run *)folded.bytes;
    bool right = run->members == size && *(const uint64_t *)run_values(run) == expected(0, size);
    partial_close(&whole);
    partial_close(&folded);
    return right;
}

START_TEST(every_way_of_cutting_gives_one_bracketing)
{
    int wrong = 0;
    for (int64_t size = 1; size <= 35; size++)
        for (int64_t second_cut = 0; second_cut <= size; second_cut++)
            for (int64_t first_cut = 0; first_cut <= second_cut; first_cut++)
                wrong += !folds_as_expected(first_cut, second_cut, size);
    ck_assert_int_eq(wrong, 0);
    ck_assert(folds_as_expected(1, 65535, 100001));
}
END_TEST

START_TEST(what_travels_is_logarithmic)
{
    Partial whole = {0};
    merge_range(&whole, 1, 4095, 5000);
    ck_assert_uint_eq(whole.size, 22 * (sizeof(Run) + WHIM_ALIGNMENT));
    partial_close(&whole);
}
END_TEST

TCase *partial_tests(void)
{
    TCase *tests = tcase_create("partial");
    tcase_add_test(tests, every_way_of_cutting_gives_one_bracketing);
    tcase_add_test(tests, what_travels_is_logarithmic);
    return tests;
}
