/* The suites of the sim test program, which covers whimgrav apart from its solver. */
#ifndef TESTS_UNIT_SIM_SUITES_H
#define TESTS_UNIT_SIM_SUITES_H

#include <check.h>
#include <string.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define ASSERT_HOLDS(text, part) ck_assert_msg(strstr(text, part), "'%s' lacks '%s'", text, part)

TCase *params_tests(void);
TCase *fuzz_tests(void);
TCase *settings_tests(void);
TCase *tipsy_tests(void);
TCase *numbers_tests(void);
TCase *decomposition_tests(void);
TCase *schedule_tests(void);
TCase *curve_tests(void);
TCase *round_trip_tests(void);

#endif
