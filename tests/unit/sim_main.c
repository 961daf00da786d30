#include "sim_suites.h"
#include "suite.h"

int main(void)
{
    TCase *cases[] = {params_tests(),   fuzz_tests(),    settings_tests(),
                      tipsy_tests(),    numbers_tests(), decomposition_tests(),
                      schedule_tests(), curve_tests(),   round_trip_tests()};
    Suite *suite = suite_create("sim");
    for (int i = 0; i < LENGTH(cases); i++) {
        tcase_set_timeout(cases[i], 120);
        suite_add_tcase(suite, cases[i]);
    }
    return run_suite(suite);
}
