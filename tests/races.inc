## `make check-races`, for a build with --enable-sanitizers=thread, builds and runs only the programs in which
## threads meet. Any fragment may add one that passes without arguments on any layout.
RACERS += \
    tests/dist/inbox/joins \
    tests/dist/migration/balancing tests/dist/migration/moves tests/dist/migration/stress \
    tests/dist/runtime/collections tests/dist/runtime/events tests/dist/runtime/loops \
    tests/dist/runtime/messages tests/dist/runtime/outside tests/dist/runtime/reductions

## These need arguments, which test_races.sh gives them.
OTHER_RACERS = \
    tests/dist/runtime/losses tests/dist/runtime/profiled tests/dist/runtime/stalls tests/gpu/on_test_device \
    tests/dist/spawning/floods tests/unit/runtime/check

EXTRA_DIST += tests/dist/test_races.sh

check-races-programs: whimrun whimtest $(RACERS) $(OTHER_RACERS)
check-races: check-races-programs
	RACERS='$(RACERS)' $(MAKE) $(AM_MAKEFLAGS) check-TESTS \
	    check_PROGRAMS= check_LTLIBRARIES= TESTS=tests/dist/test_races.sh
