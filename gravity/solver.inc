## The solver: shared math, the engine and its back ends.
noinst_LTLIBRARIES += libsolver.la
libsolver_la_CPPFLAGS = $(GRAVITY_CPPFLAGS)
libsolver_la_LIBADD = -lm
libsolver_la_SOURCES = \
    gravity/engine/engine.h gravity/engine/report.h \
    gravity/math/key.h gravity/math/particle.h gravity/math/portable.h gravity/math/tally.h \
    gravity/math/timestep.h

if WITH_CUDA
NVCC_FLAGS_gravity += --ftz=true
libsolver_la_CPPFLAGS += $(CUDA_CPPFLAGS)
libsolver_la_LIBADD += $(CUDA_LIBS)
endif
