## All but main.c is a library, which a test links with another device.
noinst_LTLIBRARIES += examples/cloudwind/libblocks.la
examples_cloudwind_libblocks_la_SOURCES = \
    examples/cloudwind/block.c examples/cloudwind/block.h examples/cloudwind/cpu.c \
    examples/cloudwind/driver.c examples/cloudwind/driver.h examples/cloudwind/euler.h \
    examples/cloudwind/fields.h examples/cloudwind/kernels.h \
    examples/cloudwind/options.c examples/cloudwind/options.h examples/cloudwind/sweep.h
## A fused multiply-add rounds differently, so neither compiler may choose one.
examples_cloudwind_libblocks_la_CFLAGS = $(AM_CFLAGS) -static -ffp-contract=off \
    -fopenmp-simd -fno-math-errno -fno-trapping-math
examples_cloudwind_libblocks_la_LIBADD = -lm
NVCC_FLAGS_examples += $(if $(filter examples/cloudwind/%,$@),--fmad=false)

noinst_PROGRAMS += examples/cloudwind/cloudwind
examples_cloudwind_cloudwind_SOURCES = examples/cloudwind/main.c
examples_cloudwind_cloudwind_LDADD = examples/cloudwind/libblocks.la libwhimbrel.la
if WITH_CUDA
examples_cloudwind_cloudwind_SOURCES += examples/cloudwind/gpu.cu
examples_cloudwind_cloudwind_LDADD += $(CUDA_LIBS)
endif
