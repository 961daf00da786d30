/* The arithmetic of the pools' size classes, far beyond the sizes that a test could allocate. */
#include "gpu/size_class.h"
#include "suite.h"

#include <check.h>
#include <stdlib.h>

START_TEST(classes_cover_all_sizes_without_gaps)
{
    ck_assert_int_eq(class_of_size(1), 0);
    ck_assert_uint_eq(size_of_class(0), SMALLEST_BLOCK);
    ck_assert_uint_eq(size_of_class(SIZE_CLASSES - 1), LARGEST_BLOCK);
    for (int size_class = 1; size_class < SIZE_CLASSES; size_class++) {
        ck_assert_int_eq(class_of_size(size_of_class(size_class - 1) + 1), size_class);
        ck_assert_int_eq(class_of_size(size_of_class(size_class)), size_class);
    }
}
END_TEST

START_TEST(waste_is_under_an_eighth)
{
    for (int size_class = 1; size_class < SIZE_CLASSES; size_class++) {
        size_t smallest = size_of_class(size_class - 1) + 1;
        ck_assert_uint_le(size_of_class(size_class) - smallest, smallest / 8);
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("size classes");
    tcase_add_test(tests, classes_cover_all_sizes_without_gaps);
    tcase_add_test(tests, waste_is_under_an_eighth);
    Suite *suite = suite_create("gpu");
    suite_add_tcase(suite, tests);
    return run_suite(suite);
}
