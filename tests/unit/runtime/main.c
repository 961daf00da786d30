#include "../suite.h"
#include "suites.h"

int main(void)
{
    enum { DEADLINE_SECONDS = 60 };
    TCase *cases[] = {file_tests(),       job_tests(),     mailbox_tests(),   pack_tests(),
                      packet_tests(),     partial_tests(), placement_tests(), queue_tests(),
                      round_trip_tests(), table_tests(),   tree_tests()};
    Suite *suite = suite_create("runtime");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tcase_set_timeout(cases[i], DEADLINE_SECONDS);
        suite_add_tcase(suite, cases[i]);
    }
    return run_suite(suite);
}
