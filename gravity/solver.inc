## The solver: shared math and kernels, the engine and its back ends.
noinst_LTLIBRARIES += libsolver.la libsolver_portable.la libsolver_portable_fine.la libsolver_portable_precise.la
SOLVER_CFLAGS = $(AM_CFLAGS) -static -fno-math-errno
libsolver_la_CPPFLAGS = $(GRAVITY_CPPFLAGS)
libsolver_la_CFLAGS = $(SOLVER_CFLAGS)
libsolver_la_LIBADD = libsolver_portable.la libsolver_portable_fine.la libsolver_portable_precise.la -lm
libsolver_la_SOURCES = \
    gravity/cpu/backend.c gravity/cpu/cpu.h gravity/cpu/gather.h gravity/cpu/instructions.h \
    gravity/cpu/interact.h gravity/cpu/select.c \
    gravity/cpu/sort.c gravity/cpu/tile.h gravity/cpu/vector.h \
    gravity/kernel/backend.h gravity/engine/domain.c gravity/engine/engine.c gravity/engine/engine.h \
    gravity/engine/evaluate.c gravity/engine/flow.c gravity/engine/mail.c gravity/engine/memory.c gravity/engine/particles.c \
    gravity/engine/remote.c gravity/kernel/report.h gravity/engine/state.h gravity/engine/tree.c \
    gravity/kernel/all.h gravity/kernel/build.h gravity/kernel/integrate.h gravity/kernel/order.h \
    gravity/kernel/prune.h gravity/kernel/request.h gravity/kernel/scene.h gravity/kernel/summarise.h \
    gravity/kernel/encounter.h gravity/kernel/rounding.h gravity/math/space.h \
    gravity/kernel/table.h gravity/kernel/transit.h \
    gravity/engine/outlines.c gravity/engine/outlines.h \
    gravity/engine/foresight.c gravity/engine/foresight.h gravity/engine/tour.c gravity/engine/tour.h \
    gravity/engine/placement.c gravity/engine/stretches.c gravity/engine/turns.c gravity/kernel/stretch.h \
    gravity/engine/forest.c gravity/engine/forest.h gravity/engine/lattice.c \
    gravity/kernel/lattice.h gravity/kernel/outline.h \
    gravity/math/ewald.c gravity/math/ewald.h gravity/math/lattice.h gravity/math/outlook.h \
    gravity/math/acceptance.h gravity/math/allowance.h \
    gravity/math/expansion.h gravity/math/grade.h gravity/math/harmonic.h \
    gravity/math/key.h gravity/math/moments.h gravity/math/pair.h gravity/math/particle.h gravity/math/portable.h \
    gravity/math/power.c gravity/math/power.h gravity/math/real.h gravity/math/tally.h \
    gravity/math/timestep.h gravity/math/tree.h

## The search for neighbours, and what uses it.
libsolver_la_SOURCES += \
    gravity/engine/analysis.h gravity/engine/density.c gravity/engine/halos.c gravity/engine/notes.c \
    gravity/engine/search.c gravity/engine/search.h gravity/engine/visit.c \
    gravity/halos/bonds.c gravity/halos/fragments.c gravity/halos/fragments.h gravity/halos/friends.c \
    gravity/halos/friends.h gravity/halos/gaps.h gravity/halos/halo.h gravity/halos/sets.h \
    gravity/kernel/boxes.h gravity/kernel/density.h gravity/kernel/nearest.h gravity/kernel/search.h \
    gravity/kernel/seek.h gravity/math/lanes.h

## Gas.
libsolver_la_SOURCES += \
    gravity/cpu/hood.h gravity/engine/gas.c gravity/engine/gas.h gravity/engine/gas_records.c gravity/math/spline.h \
    gravity/sph/density.h gravity/sph/forces.h gravity/math/gas.h gravity/sph/hood.h gravity/sph/particles.h \
    gravity/kernel/gas_scene.h gravity/sph/source.h gravity/math/gas_step.h

## Compiled once for each vector width and grade; cpu/backend.c picks at run time.
GRADED_FILES = gravity/cpu/far.c gravity/cpu/physics.c gravity/cpu/summarise.c
SCALAR_FILES = $(GRADED_FILES) gravity/cpu/lattice.c gravity/cpu/near.c
VECTOR_FILES = $(SCALAR_FILES) gravity/cpu/lanes.c gravity/cpu/walk.c
## The files are vectorised by hand. Searching thousands of unrolled terms for more, or tracking their variables
## for a debugger, would take most of the compile time.
VECTOR_CFLAGS = $(SOLVER_CFLAGS) -fno-tree-slp-vectorize -fno-var-tracking $(UNROLLED_SANITIZER_FLAGS) \
    $(MORE_VECTOR_CFLAGS)
## The wide vectors only pass between inlined functions, so their ABI does not matter.
PRECISE_CFLAGS = -Wno-psabi
libsolver_portable_la_SOURCES = $(VECTOR_FILES) gravity/cpu/loops.c
libsolver_portable_la_CPPFLAGS = $(GRAVITY_CPPFLAGS)
libsolver_portable_la_CFLAGS = $(VECTOR_CFLAGS)
libsolver_portable_fine_la_SOURCES = $(GRADED_FILES)
libsolver_portable_fine_la_CPPFLAGS = $(libsolver_portable_la_CPPFLAGS) -DFINE
libsolver_portable_fine_la_CFLAGS = $(libsolver_portable_la_CFLAGS)
libsolver_portable_precise_la_SOURCES = $(SCALAR_FILES)
libsolver_portable_precise_la_CPPFLAGS = $(GRAVITY_CPPFLAGS) -DPRECISE
libsolver_portable_precise_la_CFLAGS = $(VECTOR_CFLAGS) $(PRECISE_CFLAGS)

if HOST_X86_64
X86_SOLVERS = libsolver_avx2.la libsolver_avx2_fine.la libsolver_avx2_precise.la \
    libsolver_avx512.la libsolver_avx512_fine.la
noinst_LTLIBRARIES += $(X86_SOLVERS)
libsolver_la_LIBADD += $(X86_SOLVERS)
libsolver_avx2_la_SOURCES = $(VECTOR_FILES) gravity/cpu/loops.c
libsolver_avx2_la_CPPFLAGS = $(GRAVITY_CPPFLAGS) -DVECTORS_AVX2
libsolver_avx2_la_CFLAGS = $(VECTOR_CFLAGS) -mavx2 -mfma -mbmi2 -mlzcnt
libsolver_avx2_fine_la_SOURCES = $(GRADED_FILES)
libsolver_avx2_fine_la_CPPFLAGS = $(libsolver_avx2_la_CPPFLAGS) -DFINE
libsolver_avx2_fine_la_CFLAGS = $(libsolver_avx2_la_CFLAGS)
libsolver_avx2_precise_la_SOURCES = $(SCALAR_FILES)
libsolver_avx2_precise_la_CPPFLAGS = $(libsolver_avx2_la_CPPFLAGS) -DPRECISE
libsolver_avx2_precise_la_CFLAGS = $(libsolver_avx2_la_CFLAGS) $(PRECISE_CFLAGS)
libsolver_avx512_la_SOURCES = $(VECTOR_FILES)
libsolver_avx512_la_CPPFLAGS = $(GRAVITY_CPPFLAGS) -DVECTORS_AVX512
libsolver_avx512_la_CFLAGS = $(libsolver_avx2_la_CFLAGS) -mavx512f -mavx512dq -mavx512vl
libsolver_avx512_fine_la_SOURCES = $(GRADED_FILES)
libsolver_avx512_fine_la_CPPFLAGS = $(libsolver_avx512_la_CPPFLAGS) -DFINE
libsolver_avx512_fine_la_CFLAGS = $(libsolver_avx512_la_CFLAGS)
endif

if WITH_CUDA
NVCC_FLAGS_gravity += --ftz=true --prec-div=false --prec-sqrt=false
libsolver_la_CPPFLAGS += $(CUDA_CPPFLAGS)
## CUB includes <iostream>, whose initialiser is in the C++ library.
libsolver_la_LIBADD += $(CUDA_LIBS) -lstdc++
libsolver_la_SOURCES += \
    gravity/cuda/backend.c gravity/cuda/grid.cuh gravity/cuda/launch.h gravity/cuda/lists.cuh gravity/cuda/loops.cu \
    gravity/cuda/hood.cuh gravity/cuda/fetch.cu gravity/cuda/sort.cu gravity/cuda/team.cuh gravity/cuda/walk.cu \
    gravity/cuda/far.cu gravity/cuda/lattice.cu gravity/cuda/near.cu gravity/cuda/quiet.cu \
    gravity/cuda/summarise.cu gravity/cuda/wide.cu

## The last six are compiled again for the other grades; the lattice has no order.
FINE_KERNELS = gravity/cuda/far-fine.lo gravity/cuda/near-fine.lo gravity/cuda/summarise-fine.lo \
    gravity/cuda/quiet-fine.lo gravity/cuda/wide-fine.lo
PRECISE_KERNELS = gravity/cuda/far-precise.lo gravity/cuda/lattice-precise.lo gravity/cuda/near-precise.lo \
    gravity/cuda/quiet-precise.lo gravity/cuda/summarise-precise.lo gravity/cuda/wide-precise.lo
libsolver_la_LIBADD += $(FINE_KERNELS) $(PRECISE_KERNELS)
gravity/cuda/%-fine.lo: gravity/cuda/%.cu
	@$(MKDIR_P) $(NVCC_DEPDIR) $(@D)
	$(AM_V_NVCC)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(NVCC_COMPILE) -DFINE -c -o $@ $<
gravity/cuda/%-precise.lo: gravity/cuda/%.cu
	@$(MKDIR_P) $(NVCC_DEPDIR) $(@D)
	$(AM_V_NVCC)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(NVCC_COMPILE) -DPRECISE -c -o $@ $<
else
libsolver_la_SOURCES += gravity/cuda/absent.c
endif
