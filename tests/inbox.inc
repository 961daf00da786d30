## Tests of the tagged inbox.
check_PROGRAMS += tests/dist/inbox/joins
tests_dist_inbox_joins_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/inbox/mistakes
tests_dist_inbox_mistakes_LDADD = $(scenario_libs)

inbox_scripts = tests/dist/inbox/test_joins.sh tests/dist/runtime/test_inbox.py
TESTS += $(inbox_scripts)
EXTRA_DIST += $(inbox_scripts)
