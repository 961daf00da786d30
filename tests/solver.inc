## Tests of the gravity solver.
check_PROGRAMS += tests/unit/test_gravity_math tests/dist/solver/requests
tests_unit_test_gravity_math_CPPFLAGS = $(GRAVITY_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_test_gravity_math_LDADD = libsolver.la libwhimbrel.la $(CHECK_LIBS)
tests_dist_solver_requests_CPPFLAGS = $(GRAVITY_CPPFLAGS)
tests_dist_solver_requests_LDADD = libsolver.la libwhimbrel.la

solver_scripts = tests/dist/solver/test_requests.sh tests/gpu/test_requests.sh \
    tests/dist/gravity_test_shapes.py
TESTS += tests/unit/test_gravity_math $(solver_scripts)
EXTRA_DIST += $(solver_scripts)
