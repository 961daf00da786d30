## The solver: shared math and kernels, the engine and its back ends.
noinst_LTLIBRARIES += libsolver.la libsolver_portable.la
SOLVER_CFLAGS = $(AM_CFLAGS) -static -fno-math-errno
libsolver_la_CPPFLAGS = $(GRAVITY_CPPFLAGS)
libsolver_la_CFLAGS = $(SOLVER_CFLAGS)
libsolver_la_LIBADD = libsolver_portable.la -lm
libsolver_la_SOURCES = \
    gravity/cpu/backend.c gravity/cpu/cpu.h gravity/cpu/gather.h gravity/cpu/interact.h gravity/cpu/sort.c gravity/cpu/vector.h \
    gravity/engine/backend.h gravity/engine/domain.c gravity/engine/engine.c gravity/engine/engine.h \
    gravity/engine/evaluate.c gravity/engine/flow.c gravity/engine/memory.c gravity/engine/particles.c \
    gravity/engine/remote.c gravity/engine/report.h gravity/engine/state.h gravity/kernel/all.h \
    gravity/kernel/build.h gravity/kernel/integrate.h gravity/kernel/order.h gravity/kernel/prune.h \
    gravity/kernel/request.h gravity/kernel/scene.h gravity/kernel/summarise.h gravity/kernel/table.h \
    gravity/kernel/transit.h gravity/math/acceptance.h gravity/math/expansion.h gravity/math/harmonic.h \
    gravity/math/key.h gravity/math/pair.h gravity/math/particle.h gravity/math/portable.h \
    gravity/math/power.c gravity/math/power.h gravity/math/real.h gravity/math/tally.h \
    gravity/math/timestep.h gravity/math/tree.h

## Compiled once for each vector width; cpu/backend.c picks one at run time.
VECTOR_FILES = gravity/cpu/far.c gravity/cpu/loops.c gravity/cpu/near.c gravity/cpu/walk.c
libsolver_portable_la_SOURCES = $(VECTOR_FILES)
libsolver_portable_la_CPPFLAGS = $(GRAVITY_CPPFLAGS)
libsolver_portable_la_CFLAGS = $(SOLVER_CFLAGS)

if HOST_X86_64
noinst_LTLIBRARIES += libsolver_avx2.la libsolver_avx512.la
libsolver_la_LIBADD += libsolver_avx2.la libsolver_avx512.la
libsolver_avx2_la_SOURCES = $(VECTOR_FILES)
libsolver_avx2_la_CPPFLAGS = $(GRAVITY_CPPFLAGS) -DVECTORS_AVX2
libsolver_avx2_la_CFLAGS = $(SOLVER_CFLAGS) -mavx2 -mfma -mbmi2
libsolver_avx512_la_SOURCES = $(VECTOR_FILES)
libsolver_avx512_la_CPPFLAGS = $(GRAVITY_CPPFLAGS) -DVECTORS_AVX512
libsolver_avx512_la_CFLAGS = $(libsolver_avx2_la_CFLAGS) -mavx512f -mavx512dq -mavx512vl
endif

if WITH_CUDA
NVCC_FLAGS_gravity += --ftz=true --prec-div=false --prec-sqrt=false
libsolver_la_CPPFLAGS += $(CUDA_CPPFLAGS)
## CUB includes <iostream>, whose initialiser is in the C++ library.
libsolver_la_LIBADD += $(CUDA_LIBS) -lstdc++
libsolver_la_SOURCES += \
    gravity/cuda/backend.c gravity/cuda/far.cu gravity/cuda/grid.cuh gravity/cuda/launch.h \
    gravity/cuda/loops.cu gravity/cuda/near.cu gravity/cuda/sort.cu gravity/cuda/walk.cu
else
libsolver_la_SOURCES += gravity/cuda/absent.c
endif
