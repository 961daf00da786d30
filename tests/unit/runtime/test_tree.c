#include "collective/tree.h"
#include "suites.h"

/* Returns the rank after the subtree, or -1 if its ranks are not consecutive or name another parent. */
static int walk(int rank, int rank_count)
{
    int next = rank + 1;
    while (next > 0 && next < tree_end(rank, rank_count))
        next = tree_parent(next) == rank ? walk(next, rank_count) : -1;
    return next == tree_end(rank, rank_count) ? next : -1;
}

START_TEST(subtrees_are_runs_of_ranks)
{
    for (int rank_count = 1; rank_count < 600; rank_count++)
        ck_assert_int_eq(walk(0, rank_count), rank_count);
}
END_TEST

TCase *tree_tests(void)
{
    TCase *tests = tcase_create("tree");
    tcase_add_test(tests, subtrees_are_runs_of_ranks);
    return tests;
}
