#include "base/hash.h"
#include "collective/partial.h"
#include "suites.h"

enum { WORKERS = 3, MOST_MEMBERS = 100001 };

/* Neither associative nor commutative, so the result is a fingerprint of the bracketing. */
WHIM_REDUCER(fingerprint, uint64_t)
{
    *into = hash_mix(hash_mix(*into) + *from);
}

static int64_t indices[MOST_MEMBERS];
static int owners[MOST_MEMBERS]; /* a worker for each */

/* Of ascending indices. The tree splits them at the highest bit in which the first and the last differ. */
static uint64_t expected(const int64_t *some, int count)
{
    if (count == 1)
        return some[0];
    int bit = 62, left = 0;
    while (some[0] >> bit == some[count - 1] >> bit)
        bit--;
    while (some[left] >> bit == some[0] >> bit)
        left++;
    return hash_mix(hash_mix(expected(some, left)) + expected(some + left, count - left));
}

/* Adds the members that `owners` gives to one worker, folded as it would. Worker 1 hears from the last first.
 */
static void merge_share(Partial *whole, int count, int worker, int64_t limit)
{
    Partial collected = {}, folded = {};
    for (int turn = 0; turn < count; turn++) {
        int i = worker == 1 ? count - 1 - turn : turn;
        if (owners[i] == worker)
            partial_add(&collected, &fingerprint, indices[i], &indices[i], sizeof *indices);
    }
    const Partial *part = partial_fold(&collected, &folded, &fingerprint, (Coverage){limit, false});
    partial_merge(whole, &fingerprint, part->bytes, part->size);
    partial_close(&collected);
    partial_close(&folded);
}

static bool folds_as_expected(int count, int64_t limit)
{
    Partial whole = {}, folded = {};
    for (int worker = 1; worker <= WORKERS; worker++)
        merge_share(&whole, count, worker % WORKERS, limit);
    const Run *run = (const Run *)partial_fold(&whole, &folded, &fingerprint, (Coverage){limit, true})->bytes;
    bool right = run->members == count && *(const uint64_t *)run_values(run) == expected(indices, count);
    partial_close(&whole);
    partial_close(&folded);
    return right;
}

static void cut(int first_cut, int second_cut, int size)
{
    for (int i = 0; i < size; i++) {
        indices[i] = i;
        owners[i] = (i >= first_cut) + (i >= second_cut);
    }
}

START_TEST(every_way_of_cutting_gives_one_bracketing)
{
    int wrong = 0;
    for (int size = 1; size <= 35; size++) {
        for (int second_cut = 0; second_cut <= size; second_cut++) {
            for (int first_cut = 0; first_cut <= second_cut; first_cut++) {
                cut(first_cut, second_cut, size);
                wrong += !folds_as_expected(size, size);
            }
        }
    }
    ck_assert_int_eq(wrong, 0);
    cut(1, 65535, MOST_MEMBERS);
    ck_assert(folds_as_expected(MOST_MEMBERS, MOST_MEMBERS));
}
END_TEST

START_TEST(gaps_and_scattered_owners_keep_the_bracketing)
{
    int wrong = 0;
    uint64_t stream = 0;
    for (int trial = 0; trial < 3000; trial++) {
        int count = 1 + trial % 200;
        for (int i = 0; i < count; i++) {
            uint64_t luck = hash_mix(stream++);
            int64_t gap = luck % 8 < (uint64_t)trial % 8 ? INT64_C(1) << (luck >> 8) % 54 : 0;
            indices[i] = (i > 0 ? indices[i - 1] + 1 : 0) + gap;
            owners[i] = i > 0 && (luck >> 20) % 8 ? owners[i - 1] : (int)((luck >> 30) % WORKERS);
        }
        wrong += !folds_as_expected(count, trial % 3 ? indices[count - 1] + 1 : INT64_MAX);
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(the_deepest_tree_fits)
{
    for (int i = 0; i < 64; i++) {
        indices[i] = INT64_MAX - (INT64_MAX >> i);
        owners[i] = 0;
    }
    ck_assert(folds_as_expected(63, INT64_MAX));
}
END_TEST

START_TEST(what_travels_is_logarithmic)
{
    Partial whole = {};
    cut(1, 4095, 5000);
    merge_share(&whole, 5000, 1, 5000);
    ck_assert_uint_eq(whole.size, 22 * (sizeof(Run) + WHIM_ALIGNMENT));
    partial_close(&whole);
}
END_TEST

TCase *partial_tests(void)
{
    TCase *tests = tcase_create("partial");
    tcase_add_test(tests, every_way_of_cutting_gives_one_bracketing);
    tcase_add_test(tests, gaps_and_scattered_owners_keep_the_bracketing);
    tcase_add_test(tests, the_deepest_tree_fits);
    tcase_add_test(tests, what_travels_is_logarithmic);
    return tests;
}
