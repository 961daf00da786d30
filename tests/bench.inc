## Benchmarks. `make bench BENCH='--quick sweep'` passes those words to tests/bench/all.py.
BENCHMARKS = tests/bench/feature
tests_bench_feature_SOURCES = \
    tests/bench/features/cell.c tests/bench/features/collectives.c tests/bench/features/elements.c \
    tests/bench/features/events.c tests/bench/features/features.h tests/bench/features/main.c \
    tests/bench/features/messages.c
tests_bench_feature_LDADD = libwhimbrel.la
check_PROGRAMS += $(BENCHMARKS)
