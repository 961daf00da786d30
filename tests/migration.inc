## Tests of elements that move.
check_PROGRAMS += tests/dist/migration/mistakes
tests_dist_migration_mistakes_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/migration/moves
tests_dist_migration_moves_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/migration/stress
tests_dist_migration_stress_LDADD = libwhimbrel.la

migration_scripts = tests/dist/migration/test_migration.sh tests/dist/migration/test_mistakes.sh
TESTS += $(migration_scripts)
EXTRA_DIST += $(migration_scripts)
