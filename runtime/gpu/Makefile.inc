## The GPU layer is part of libruntime.la.
libruntime_la_SOURCES +=

if WITH_CUDA
libruntime_la_CPPFLAGS += $(CUDA_CPPFLAGS)
libruntime_la_LIBADD += $(CUDA_LIBS)
endif
