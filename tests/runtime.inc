## Tests of the runtime's core, objects, collectives and network.
check_PROGRAMS += tests/unit/runtime/check
tests_unit_runtime_check_CPPFLAGS = $(RUNTIME_CPPFLAGS) $(CHECK_CFLAGS) $(XXHASH_CFLAGS)
tests_unit_runtime_check_LDADD = libruntime.la $(CHECK_LIBS)
tests_unit_runtime_check_SOURCES = \
    tests/unit/runtime/main.c \
    tests/unit/runtime/suites.h \
    tests/unit/runtime/test_file.c \
    tests/unit/runtime/test_job.c \
    tests/unit/runtime/test_mailbox.c \
    tests/unit/runtime/test_pack.c \
    tests/unit/runtime/test_packet.c \
    tests/unit/runtime/test_partial.c \
    tests/unit/runtime/test_placement.c \
    tests/unit/runtime/test_queue.c \
    tests/unit/runtime/test_table.c \
    tests/unit/runtime/test_tree.c

check_LTLIBRARIES += tests/dist/runtime/libscenario.la
tests_dist_runtime_libscenario_la_SOURCES = \
    tests/dist/runtime/mirror.c tests/dist/runtime/mirror.h \
    tests/dist/runtime/pattern.h tests/dist/runtime/scenario.c tests/dist/runtime/scenario.h
scenario_libs = tests/dist/runtime/libscenario.la libwhimbrel.la -lm

check_PROGRAMS += tests/dist/runtime/collections
tests_dist_runtime_collections_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/events
tests_dist_runtime_events_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/loops
tests_dist_runtime_loops_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/messages
tests_dist_runtime_messages_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/misuse
tests_dist_runtime_misuse_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/lanes
tests_dist_runtime_lanes_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/network
tests_dist_runtime_network_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/ordering
tests_dist_runtime_ordering_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/profiled
tests_dist_runtime_profiled_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/reductions
tests_dist_runtime_reductions_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/stalls
tests_dist_runtime_stalls_LDADD = $(scenario_libs)
check_PROGRAMS += tests/dist/runtime/wide_host
tests_dist_runtime_wide_host_LDADD = $(scenario_libs)

## These call internal functions.
check_PROGRAMS += tests/dist/runtime/losses
tests_dist_runtime_losses_CPPFLAGS = $(RUNTIME_CPPFLAGS)
tests_dist_runtime_losses_LDADD = tests/dist/runtime/libscenario.la libruntime.la -ldl
check_PROGRAMS += tests/dist/runtime/outside
tests_dist_runtime_outside_CPPFLAGS = $(RUNTIME_CPPFLAGS)
tests_dist_runtime_outside_LDADD = tests/dist/runtime/libscenario.la libruntime.la

runtime_scripts = \
    tests/dist/runtime/test_layouts.py \
    tests/dist/runtime/test_losses.py \
    tests/dist/runtime/test_misuse.py \
    tests/dist/runtime/test_network.py \
    tests/dist/runtime/test_profiling.py \
    tests/dist/runtime/test_stalls.py \
    tests/dist/runtime/test_tutorial.py \
    tests/unit/runtime/test_headers.py
TESTS += tests/unit/runtime/check $(runtime_scripts)
EXTRA_DIST += $(runtime_scripts) tests/dist/runtime/programs.py
