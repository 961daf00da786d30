#include "suites.h"

#include <whimbrel.h>

typedef struct {
    int unused;
} Mirror;
WHIM_CHARE(Mirror);

WHIM_METHOD(Mirror, reflect, WhimCallback)
{
    whim_reply(*args, whim_data(args), whim_data_size(args));
}

static int return_argument_count(int argc, char **)
{
    WhimFuture *left_to_the_job = whim_future();
    WhimCallback done = whim_fulfil(left_to_the_job);
    whim_send(whim_chare(Mirror, 0), reflect, &done, .data = &argc, .size = sizeof argc);
    return *(const int *)whim_wait(left_to_the_job);
}

START_TEST(each_job_returns_its_drivers_status)
{
    ck_assert_int_eq(whim_run(7, NULL, return_argument_count), 7);
    ck_assert_int_eq(whim_run(0, NULL, return_argument_count), 0);
}
END_TEST

static void add_task(void *sum, size_t task)
{
    *(size_t *)sum += task;
}

START_TEST(outside_a_job_there_is_one_worker)
{
    size_t sum = 0;
    whim_parallel_for(5, add_task, &sum);
    ck_assert_uint_eq(sum, 10);
    ck_assert(whim_rank() == 0 && whim_rank_count() == 1 && whim_worker() == 0 && whim_worker_count() == 1);
}
END_TEST

START_TEST(creating_outside_a_job_is_refused)
{
    whim_array(Mirror, 1);
}
END_TEST

START_TEST(a_name_defined_twice_is_refused)
{
    whim_register(WHIM_TABLE_METHODS, &(WhimEntry){.name = "reflect"});
}
END_TEST

TCase *job_tests(void)
{
    TCase *tests = tcase_create("job");
    tcase_add_test(tests, each_job_returns_its_drivers_status);
    tcase_add_test(tests, outside_a_job_there_is_one_worker);
    tcase_add_exit_test(tests, creating_outside_a_job_is_refused, 1);
    tcase_add_exit_test(tests, a_name_defined_twice_is_refused, 1);
    return tests;
}
