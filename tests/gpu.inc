## Tests of the GPU layer.
check_PROGRAMS += tests/unit/test_size_class
TESTS += tests/unit/test_size_class
tests_unit_test_size_class_CPPFLAGS = $(RUNTIME_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_test_size_class_LDADD = $(CHECK_LIBS)

TESTS += tests/gpu/test_device.sh tests/gpu/test_cards.sh tests/gpu/card.sh
EXTRA_DIST += tests/gpu/test_device.sh tests/gpu/test_cards.sh tests/gpu/card.sh tests/gpu/checks.sh \
    tests/gpu/sanitize.sh

## These run on either device.
GPU_SCENARIOS = \
    tests/gpu/batching.c tests/gpu/block_scratch.c tests/gpu/failures.c tests/gpu/kernels.h \
    tests/gpu/lifetimes.c tests/gpu/limits.c tests/gpu/memory.c \
    tests/gpu/scenario.c tests/gpu/scenario.h

check_PROGRAMS += tests/gpu/on_test_device
tests_gpu_on_test_device_SOURCES = $(GPU_SCENARIOS) \
    tests/gpu/batch_rules.c tests/gpu/crowding.c tests/gpu/fake_kernels.c tests/gpu/fake_reverse.c \
    tests/gpu/on_test_device.c tests/gpu/ordering.c \
    tests/gpu/test_device.c tests/gpu/test_device.h tests/gpu/timeline.c tests/gpu/timeline.h
tests_gpu_on_test_device_CPPFLAGS = $(RUNTIME_CPPFLAGS)
tests_gpu_on_test_device_LDADD = libruntime.la

if WITH_CUDA
check_PROGRAMS += tests/gpu/on_card
tests_gpu_on_card_SOURCES = $(GPU_SCENARIOS) tests/gpu/kernels.cu tests/gpu/on_card.c
tests_gpu_on_card_LDADD = libwhimbrel.la $(CUDA_LIBS)
endif
