## Tests of the tagged inbox.
check_PROGRAMS += tests/dist/inbox/joins
tests_dist_inbox_joins_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/inbox/mistakes
tests_dist_inbox_mistakes_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/inbox/steady
tests_dist_inbox_steady_LDADD = libwhimbrel.la

inbox_scripts = tests/dist/inbox/test_joins.sh tests/dist/inbox/test_steady.sh tests/dist/runtime/test_inbox.py
TESTS += $(inbox_scripts)
EXTRA_DIST += $(inbox_scripts)
