noinst_PROGRAMS += examples/hello
examples_hello_LDADD = libwhimbrel.la

if WITH_CUDA
noinst_PROGRAMS += examples/batching
examples_batching_SOURCES = examples/batching.c examples/batching_kernel.cu examples/batching_kernel.h
examples_batching_LDADD = libwhimbrel.la $(CUDA_LIBS)
endif

noinst_PROGRAMS += examples/heat
examples_heat_LDADD = libwhimbrel.la

noinst_PROGRAMS += examples/primes
examples_primes_LDADD = libwhimbrel.la

noinst_PROGRAMS += examples/pingpong
examples_pingpong_LDADD = libwhimbrel.la

noinst_PROGRAMS += examples/fibonacci
examples_fibonacci_LDADD = libwhimbrel.la

noinst_PROGRAMS += examples/jacobi
examples_jacobi_LDADD = libwhimbrel.la
