## The slow checks that tests/release.sh runs.
EXTRA_DIST += tests/soak/gas_box.py tests/soak/job.py tests/soak/memcheck.py tests/soak/soak.py

## Seeded property tests.
noinst_HEADERS += tests/unit/property.h
tests_unit_runtime_check_SOURCES += tests/unit/runtime/test_round_trips.c
tests_unit_sim_SOURCES += tests/unit/sim_curve.c tests/unit/sim_round_trips.c
EXTRA_tests_unit_sim_DEPENDENCIES = libwhimgrav-hdf5.la
