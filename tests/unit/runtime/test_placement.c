#include "object/placement.h"
#include "suites.h"

static WhimCollection array_of(int64_t size)
{
    return (WhimCollection){placement_id(COLLECTION_ARRAY, 0, (Place){0, 0}, 0), size};
}

/* The workers' ranges must tile the array, evenly, and agree with the search for a member. */
static bool is_consistent(WhimCollection array)
{
    bool consistent = true;
    int64_t next = 0;
    for (int number = 0; number < job_worker_count(); number++) {
        Place place = place_numbered(number);
        IndexRange range = placement_on_worker(array, place);
        int64_t share = array.size / job_worker_count();
        consistent &= range.first == next && range.count >= share && range.count <= share + 1;
        consistent &= place.worker > 0 || placement_count_on_ranks(array, 0, place.rank) == next;
        next += range.count;
        if (range.count > 0)
            consistent &= place_number(placement_find(whim_at(array, range.first))) == number &&
                          place_number(placement_find(whim_at(array, next - 1))) == number;
    }
    return consistent && next == array.size;
}

START_TEST(workers_tile_an_array)
{
    for (int ranks = 1; ranks <= 7; ranks++) {
        for (int threads = 1; threads <= 5; threads++) {
            layout = (Layout){.rank_count = ranks, .worker_count = threads};
            for (int64_t size = 0; size < 80; size++)
                ck_assert_msg(is_consistent(array_of(size)), "%d elements on %d x %d", (int)size, ranks,
                              threads);
        }
    }
}
END_TEST

START_TEST(the_largest_array_fits_the_largest_job)
{
    layout = (Layout){.rank_count = 1 << RANK_BITS, .worker_count = 1 << (JOB_WORKER_BITS - RANK_BITS)};
    ck_assert(is_consistent(array_of(LARGEST_ARRAY)));
    Place last = place_numbered(job_worker_count() - 1);
    WhimCollection single = {placement_id(COLLECTION_SINGLE, last.rank, last, 3), 1};
    ck_assert_int_eq(whim_rank_of(whim_at(single, 0)), last.rank);
}
END_TEST

static void restore_layout(void)
{
    layout = (Layout)LAYOUT_OUTSIDE_JOB;
}

TCase *placement_tests(void)
{
    TCase *tests = tcase_create("placement");
    tcase_add_checked_fixture(tests, NULL, restore_layout);
    tcase_add_test(tests, workers_tile_an_array);
    tcase_add_test(tests, the_largest_array_fits_the_largest_job);
    return tests;
}
