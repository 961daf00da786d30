## Tests of whimtest, and the examples under it.
check_PROGRAMS += tests/dist/harness/asserting
tests_dist_harness_asserting_LDADD = libwhimbrel.la

harness_tests = \
    tests/dist/harness/test_matrix.py \
    tests/dist/harness/test_reports.py \
    tests/dist/harness/test_verdicts.py \
    tests/dist/test_examples.sh
TESTS += $(harness_tests)
EXTRA_DIST += $(harness_tests) tests/dist/harness/suites.py
