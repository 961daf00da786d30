## Tests of the network.
check_PROGRAMS += tests/unit/net/test_places
tests_unit_net_test_places_CPPFLAGS = $(RUNTIME_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_net_test_places_LDADD = libruntime.la $(CHECK_LIBS)

check_PROGRAMS += tests/dist/network/caller
tests_dist_network_caller_CPPFLAGS = $(RUNTIME_CPPFLAGS)
tests_dist_network_caller_LDADD = libruntime.la
check_PROGRAMS += tests/dist/network/masks
tests_dist_network_masks_LDADD = libwhimbrel.la

network_scripts = \
    tests/dist/network/test_containers.py \
    tests/dist/network/test_key.py \
    tests/dist/network/test_orphans.py \
    tests/dist/network/test_pinning.py
TESTS += tests/unit/net/test_places $(network_scripts)
EXTRA_DIST += $(network_scripts) tests/dist/network/network_jobs.py
