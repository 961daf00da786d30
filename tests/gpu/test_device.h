/* A device for tests. Its threads run each stream's work in order but late, and choose among streams by a
 * seed. It ends the process when it is used as CUDA must not be, or is closed with anything left open. */
#ifndef TESTS_GPU_TEST_DEVICE_H
#define TESTS_GPU_TEST_DEVICE_H

#include <whimbrel.h>

enum {
    TEST_DEVICE_BYTES = 64 << 20, /* of each kind of memory */
    TEST_DEVICE_SHARED_BYTES = 96 << 10,
    TEST_DEVICE_PROCESSORS = 3
};

/* whim_run with this device in CUDA's place. It takes its seed from WHIM_CHAOS. There are two cards at no
 * known place, unless TEST_CARDS gives the CPUs beside each, as in "0-3|4-7"; CUDA_VISIBLE_DEVICES then picks
 * among them by number. With TEST_COHERENT set, managed memory may exceed a card's. With
 * TEST_UNSHARED, no process can map another's memory; with TEST_LOSSY it can, but its writes are lost. */
int test_device_run(int argc, char **argv, int (*driver)(int argc, char **argv));

size_t test_device_free_bytes(void);
/* Another job takes so many bytes of the card. */
void test_device_occupy(size_t bytes);
/* The bytes that prefetches have named so far. */
size_t test_device_prefetched(void);

/* Queues a call of `kernel` with a copy of the arguments, under the kernel's name. */
#define test_launch(stream, kernel, ...) \
    test_launch_named(stream, #kernel, kernel, __VA_ARGS__, sizeof *(__VA_ARGS__))
void test_launch_named(WhimStream *stream, const char *name, void (*kernel)(const void *arguments),
                       const void *arguments, size_t size);

/* A launch that the device refuses. */
void test_launch_refused(WhimStream *stream, const char *name);

/* For a kernel: no more work or host functions run, and every later call fails. */
void test_device_fault(void);

/* Stops the stream after the work that it holds now, until the gate is opened. */
typedef struct TestGate TestGate;
TestGate *test_gate_close(WhimStream *stream);
void test_gate_open(TestGate *gate);

#endif
