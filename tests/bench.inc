## Benchmarks. They are built with the tests. `make bench BENCH='--quick gas'` passes those words to all.py.
BENCHMARKS = tests/bench/arrays tests/bench/feature tests/bench/payloads tests/bench/runtime tests/bench/ucx
tests_bench_arrays_LDADD = libwhimbrel.la
tests_bench_payloads_LDADD = libwhimbrel.la
tests_bench_runtime_LDADD = libwhimbrel.la

tests_bench_feature_SOURCES = \
    tests/bench/features/cell.c tests/bench/features/collectives.c tests/bench/features/elements.c \
    tests/bench/features/events.c tests/bench/features/features.h tests/bench/features/main.c \
    tests/bench/features/messages.c
tests_bench_feature_LDADD = libwhimbrel.la

tests_bench_ucx_CPPFLAGS = $(RUNTIME_CPPFLAGS)
tests_bench_ucx_SOURCES = tests/bench/ucx.c tests/bench/timing.h runtime/net/bootstrap.c $(LAUNCHER_LINKS)
tests_bench_ucx_LDADD = $(UCX_LIBS) $(PMIX_LIBS)

if WITH_CUDA
BENCHMARKS += tests/bench/batching
tests_bench_batching_SOURCES = \
    tests/bench/batching.c tests/bench/batching_kernel.cu tests/bench/batching_kernel.h tests/bench/timing.h
tests_bench_batching_LDADD = libwhimbrel.la $(CUDA_LIBS)
endif

check_PROGRAMS += $(BENCHMARKS)
TESTS += tests/bench/test_sweep.py
EXTRA_DIST += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/tests/bench/*.py))

## make exports the variables of its command line, so the shell only splits BENCH into words.
bench: all-am tests/whimgrav $(BENCHMARKS)
	@set -f; $(AM_TESTS_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/all.py $$BENCH
.PHONY: bench
