## One makefile for the whole tree. Each area lists its files in a fragment, included at the end.
ACLOCAL_AMFLAGS = -I m4

## Every file is compiled with config.h, by cc and nvcc alike. Only the runtime sees its own internals.
AM_CPPFLAGS = -include $(top_builddir)/config.h -I$(srcdir)/runtime/include
RUNTIME_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/runtime $(UCX_CFLAGS) $(LIBEVENT_CFLAGS) $(PMIX_CFLAGS) \
    $(HWLOC_CFLAGS)
GRAVITY_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/gravity
AM_CFLAGS = -std=gnu23 -pthread $(WARNING_FLAGS) $(SANITIZER_FLAGS)
## Tests and examples are never installed, so they need no libtool script in front of them, which every rank
## of every job would run first. The old kind of path beats LD_LIBRARY_PATH, which may name an installed copy.
LINK_IN_PLACE = -no-install -Wl,--disable-new-dtags
AM_LDFLAGS = $(if $(filter-out %.la,$(filter tests/% examples/%,$@)),$(LINK_IN_PLACE))

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
noinst_HEADERS = tests/unit/suite.h
TESTS =
RACERS =
CLEANFILES =
EXTRA_DIST = .ci/run .clang-format .clang-tidy ruff.toml quickstart tests/layers.py tests/lint.py \
    tests/record.sh tests/requirements.txt tests/sanitized.mk \
    $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/*.md))

## Tests are programs, .sh scripts or .py scripts. Status 77 means skipped.
TEST_EXTENSIONS = .sh .py
WITH_DEADLINE = timeout --foreground --verbose --kill-after=10 600
LOG_COMPILER = $(WITH_DEADLINE)
SH_LOG_COMPILER = $(WITH_DEADLINE) bash
PY_LOG_COMPILER = $(WITH_DEADLINE) $(PYTHON)
## TSan and clang's ASan crash in UCX's memory hooks, which only the environment can turn off.
## OpenBLAS's idle threads spin.
AM_TESTS_ENVIRONMENT = \
    export WHIMRUN='$(abs_builddir)/whimrun' WHIMGRAV='$(abs_builddir)/tests/whimgrav' PYTHON='$(PYTHON)'; \
    export WHIMTEST='$(abs_builddir)/whimtest' TEST_CC='$(CC) $(SANITIZER_FLAGS)'; \
    export SOURCE_DIR='$(abs_srcdir)' BUILD_DIR='$(abs_builddir)' OPENBLAS_NUM_THREADS=1; \
    export PYTHONPYCACHEPREFIX="$${PYTHONPYCACHEPREFIX:-$(abs_builddir)/pycache}" PYTHONDONTWRITEBYTECODE=; \
    if test -d '$(abs_srcdir)/../shared'; then export SHARED_DIR='$(abs_srcdir)/../shared'; fi; \
    if test -n '$(SANITIZER_FLAGS)'; then export UCX_MEM_EVENTS=no; fi;

clean-local:
	rm -rf pycache

## Builds the tests without running them.
check-programs: all-am $(check_LTLIBRARIES) $(check_PROGRAMS)
.PHONY: check-programs check-races check-races-programs

include m4/cuda.inc
include doc/Makefile.inc
include runtime/Makefile.inc
include runtime/launcher/Makefile.inc
include runtime/harness/Makefile.inc
include gravity/solver.inc
include gravity/Makefile.inc
include examples/Makefile.inc
include examples/cloudwind/Makefile.inc
include tests/runtime.inc
include tests/inbox.inc
include tests/migration.inc
include tests/network.inc
include tests/spawning.inc
include tests/gpu.inc
include tests/payloads.inc
include tests/launcher.inc
include tests/harness.inc
include tests/races.inc
include tests/install.inc
include tests/solver.inc
include tests/analysis.inc
include tests/gravity.inc
include tests/files.inc
include tests/soak.inc
include tests/bench.inc
