## Tests of device data in messages, which run in the programs of gpu.inc.
TESTS += tests/gpu/test_payloads.sh tests/gpu/card_payloads.sh
EXTRA_DIST += tests/gpu/test_payloads.sh tests/gpu/card_payloads.sh tests/gpu/payload_checks.sh
GPU_SCENARIOS += tests/gpu/payloads.c
tests_gpu_on_test_device_SOURCES += tests/gpu/direct_ucx.c
