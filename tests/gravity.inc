## Tests of whimgrav. They start it thousands of times, so they link it again without libtool's script.
check_PROGRAMS += tests/whimgrav
tests_whimgrav_SOURCES =
tests_whimgrav_LDADD = $(whimgrav_OBJECTS) $(whimgrav_LDADD)
EXTRA_tests_whimgrav_DEPENDENCIES = $(whimgrav_OBJECTS) $(EXTRA_whimgrav_DEPENDENCIES)

check_PROGRAMS += tests/unit/sim
TESTS += tests/unit/sim
tests_unit_sim_CPPFLAGS = $(GRAVITY_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_sim_LDADD = libsim.la libwhimbrel.la $(CHECK_LIBS)
tests_unit_sim_SOURCES = \
    tests/unit/sim_fuzz.c \
    tests/unit/sim_decomposition.c tests/unit/sim_main.c tests/unit/sim_numbers.c tests/unit/sim_params.c \
    tests/unit/sim_schedule.c tests/unit/sim_settings.c tests/unit/sim_suites.h tests/unit/sim_tipsy.c

WHIMGRAV_TESTS = \
    tests/dist/gravity_test_files.py tests/dist/gravity_test_forces.py tests/dist/gravity_test_king.py \
    tests/dist/gravity_test_motion.py tests/dist/gravity_test_repeats.py tests/dist/gravity_test_usage.py \
    tests/dist/gravity_test_precise.py tests/dist/gravity_test_cosmology.py tests/dist/gravity_test_restarts.py \
    tests/dist/gravity_test_benchmarks.py tests/dist/gravity_test_evolved.py tests/gpu/gravity.py
EXTRA_DIST += $(WHIMGRAV_TESTS) tests/data/checkpoint-0 \
    tests/dist/gravity_exact.c tests/dist/gravity_exact.py tests/dist/gravity_shapes.py \
    tests/dist/gravity_mixtures.py \
    tests/dist/gravity_support.py
TESTS += $(WHIMGRAV_TESTS)

## Gas.
GAS_TESTS = tests/dist/gravity_test_gas.py tests/dist/gravity_test_gas_files.py \
    tests/dist/gravity_test_gas_search.py
check_PROGRAMS += tests/unit/test_gas_steps
tests_unit_test_gas_steps_CPPFLAGS = $(GRAVITY_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_test_gas_steps_LDADD = $(CHECK_LIBS) -lm
TESTS += tests/unit/test_gas_steps $(GAS_TESTS)
EXTRA_DIST += $(GAS_TESTS) tests/data/checkpoint-1 tests/dist/gas_equations.py tests/dist/gas_solutions.py

## Periodic boxes.
TESTS += tests/dist/gravity_test_periodic.py
EXTRA_DIST += tests/dist/gravity_boxes.py tests/dist/gravity_ewald.py tests/dist/gravity_test_periodic.py

## Runs larger than the device, and several GPUs.
SCALE_TESTS = tests/dist/gravity_test_delegates.py tests/dist/gravity_test_spilling.py \
    tests/dist/gravity_test_traffic.py
TESTS += $(SCALE_TESTS)
EXTRA_DIST += $(SCALE_TESTS)
