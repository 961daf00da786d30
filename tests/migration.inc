## Tests of arrays: grids, maps, sections, elements that move, come and go, balancing and checkpoints.
check_PROGRAMS += tests/unit/balance/check
tests_unit_balance_check_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_balance_check_LDADD = libwhimbrel.la $(CHECK_LIBS) -lm
tests_unit_balance_check_SOURCES = tests/unit/balance/test_strategies.c

check_PROGRAMS += tests/unit/balance/test_meter
tests_unit_balance_test_meter_CPPFLAGS = $(RUNTIME_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_balance_test_meter_LDADD = libruntime.la $(CHECK_LIBS)

check_PROGRAMS += tests/dist/migration/balancing
tests_dist_migration_balancing_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/migration/grids
tests_dist_migration_grids_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/migration/mistakes
tests_dist_migration_mistakes_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/migration/moves
tests_dist_migration_moves_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/migration/stress
tests_dist_migration_stress_LDADD = libwhimbrel.la

check_PROGRAMS += tests/dist/arrays/maps
tests_dist_arrays_maps_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/arrays/mistakes
tests_dist_arrays_mistakes_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/arrays/sections
tests_dist_arrays_sections_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/arrays/sparse
tests_dist_arrays_sparse_LDADD = $(scenario_libs)
RACERS += tests/dist/arrays/maps tests/dist/arrays/sections tests/dist/arrays/sparse

check_PROGRAMS += tests/dist/checkpoint/first_edition
tests_dist_checkpoint_first_edition_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/checkpoint/second_edition
tests_dist_checkpoint_second_edition_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/checkpoint/refusals
tests_dist_checkpoint_refusals_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/checkpoint/world
tests_dist_checkpoint_world_LDADD = libwhimbrel.la

migration_scripts = \
    tests/dist/arrays/test_arrays.sh \
    tests/dist/checkpoint/test_checkpoints.py \
    tests/dist/migration/test_jacobi.py \
    tests/dist/migration/test_migration.sh \
    tests/dist/migration/test_mistakes.sh
TESTS += tests/unit/balance/check tests/unit/balance/test_meter $(migration_scripts)
EXTRA_DIST += tests/dist/arrays/counters.h tests/dist/arrays/fingerprint.h \
    tests/dist/checkpoint/stored tests/dist/migration/in_chaos.h $(migration_scripts)
