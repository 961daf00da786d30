## Tests and benchmarks of the network.

## Built with the tests, but run by hand.
check_PROGRAMS += tests/bench/ucx
tests_bench_ucx_CPPFLAGS = $(RUNTIME_CPPFLAGS)
tests_bench_ucx_SOURCES = tests/bench/ucx.c tests/bench/timing.h runtime/net/bootstrap.c $(LAUNCHER_LINKS)
tests_bench_ucx_LDADD = $(UCX_LIBS) $(PMIX_LIBS)
