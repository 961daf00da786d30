## Tests of spawned chares and of back-pressure.
peak_sources = tests/dist/spawning/peak.c tests/dist/spawning/peak.h

check_PROGRAMS += tests/dist/spawning/floods
tests_dist_spawning_floods_SOURCES = tests/dist/spawning/floods.c $(peak_sources)
tests_dist_spawning_floods_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/spawning/mistakes
tests_dist_spawning_mistakes_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/spawning/seeds
tests_dist_spawning_seeds_SOURCES = tests/dist/spawning/seeds.c $(peak_sources)
tests_dist_spawning_seeds_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/spawning/stealing
tests_dist_spawning_stealing_SOURCES = tests/dist/spawning/stealing.c $(peak_sources)
tests_dist_spawning_stealing_LDADD = $(scenario_libs)

spawning_scripts = tests/dist/spawning/test_floods.sh tests/dist/spawning/test_spawning.py
TESTS += $(spawning_scripts)
EXTRA_DIST += $(spawning_scripts)
RACERS += tests/dist/spawning/seeds
