## Tests of densities and halos.
check_PROGRAMS += tests/dist/solver/neighbours
tests_dist_solver_neighbours_CPPFLAGS = $(GRAVITY_CPPFLAGS)
tests_dist_solver_neighbours_LDADD = libsolver.la libwhimbrel.la

analysis_scripts = tests/dist/solver/test_neighbours.sh \
    tests/dist/gravity_test_densities.py tests/dist/gravity_test_halos.py
TESTS += $(analysis_scripts)
EXTRA_DIST += $(analysis_scripts)
