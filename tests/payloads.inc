## Tests of device data in messages, which run in the programs of gpu.inc.
TESTS += tests/gpu/test_payloads.sh tests/gpu/card_payloads.sh
EXTRA_DIST += tests/gpu/test_payloads.sh tests/gpu/card_payloads.sh tests/gpu/payload_checks.sh
GPU_SCENARIOS += tests/gpu/payloads.c
tests_gpu_on_test_device_SOURCES += tests/gpu/direct_ucx.c

## The example that uses them.
TESTS += tests/gpu/test_cloudwind.py tests/gpu/card_cloudwind.py
EXTRA_DIST += tests/gpu/test_cloudwind.py tests/gpu/card_cloudwind.py tests/gpu/cloudwind_checks.py
check_PROGRAMS += tests/gpu/cloudwind_device
tests_gpu_cloudwind_device_SOURCES = tests/gpu/cloudwind_device.c tests/gpu/test_device.c tests/gpu/timeline.c
tests_gpu_cloudwind_device_CPPFLAGS = $(RUNTIME_CPPFLAGS)
tests_gpu_cloudwind_device_LDADD = examples/cloudwind/libblocks.la libruntime.la
