/* Conversions that must lose no bits: floats to text, and the input's units to the solver's. */
#include "sim_suites.h"

#include "io/decimal.h"
#include "io/units.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

START_TEST(lines_look_like_printf)
{
    const float values[] = {0,     -0.0F,  1,       -1,       10,          0.1F, 9.9999999e-5F,
                            1e10F, 1e-23F, FLT_MAX, -FLT_MIN, FLT_TRUE_MIN};
    for (int i = 0; i < LENGTH(values); i++) {
        char line[DECIMAL_LINE_SIZE + 1] = "";
        char expected[32];
        decimal_line(values[i], line);
        snprintf(expected, sizeof expected, "% .8e\n", values[i]);
        ck_assert_str_eq(line, expected);
    }
}

START_TEST(lines_read_back_as_the_same_float)
{
    for (uint32_t bits = 1; bits < 0x7f800000; bits += 4099) {
        float value;
        memcpy(&value, &bits, sizeof value);
        char line[DECIMAL_LINE_SIZE + 1] = "";
        decimal_line(value, line);
        if (strtof(line, NULL) != value || line[1] == '0')
            ck_abort_msg("%a became %s", value, line);
    }
}

START_TEST(units_are_powers_of_two_that_keep_g_at_one)
{
    const double scales[] = {1e-30, 0.49, 0.5, 1, 1.99, 2, 7, 3e21, 2e45};
    for (int i = 0; i < LENGTH(scales) * LENGTH(scales); i++) {
        double size = scales[i / LENGTH(scales)];
        double mass = scales[i % LENGTH(scales)];
        Units units = units_for(size, mass);
        ck_assert(size / units.length >= 0.5 && size / units.length < 2);
        ck_assert(mass / units.mass >= 0.5 && mass / units.mass < 2);
        ck_assert_double_eq(units.time, exp2(logb(units.time)));
        ck_assert_double_eq(units.velocity, units.length / units.time);
        ck_assert_double_eq(units.acceleration, units.velocity / units.time);
        ck_assert_double_eq(units.acceleration, units.mass / units.length / units.length);
        ck_assert_double_eq(units.potential, units.mass / units.length);
    }
}

START_TEST(units_exist_for_degenerate_systems)
{
    ck_assert_double_eq(units_for(0, 0).time, 1);
    ck_assert(isnormal(units_for(INFINITY, FLT_TRUE_MIN).acceleration));
    ck_assert(isnormal(units_for(DBL_TRUE_MIN, FLT_MAX).acceleration));
}

TCase *numbers_tests(void)
{
    TCase *tests = tcase_create("numbers");
    tcase_add_test(tests, lines_look_like_printf);
    tcase_add_test(tests, lines_read_back_as_the_same_float);
    tcase_add_test(tests, units_are_powers_of_two_that_keep_g_at_one);
    tcase_add_test(tests, units_exist_for_degenerate_systems);
    return tests;
}
