/* A kernel with block scratch for the test device, which holds the layer to CUDA's rules and to its cache. */
#include "kernels.h"
#include "scenario.h"
#include "test_device.h"

#include <stdlib.h>
#include <time.h>

enum { THREADS = 128, DECLARED_BYTES = 1000, UNASKED_BYTES = 48 << 10, MOST_SHAPES = 8 };

/* Not atomic, so that the thread sanitizer sees queries that the layer has not kept apart. */
static struct {
    int descriptions, allowances, shape_count;
    size_t allowed, shapes[MOST_SHAPES];
} asked = {.allowed = UNASKED_BYTES};

static int describe(const void *, WhimKernelAttributes *attributes)
{
    EXPECT(asked.descriptions++ == 0);
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, nullptr); /* the other workers catch up */
    *attributes =
        (WhimKernelAttributes){.registers = 32, .most_threads = 1024, .shared_bytes = DECLARED_BYTES};
    return 0;
}

static int allow_shared(const void *, size_t bytes)
{
    EXPECT(asked.allowances++ == 0 && bytes + DECLARED_BYTES <= TEST_DEVICE_SHARED_BYTES);
    asked.allowed = bytes;
    return 0;
}

static int blocks_per_processor(const void *, int, size_t shared_bytes, int *blocks)
{
    for (int shape = 0; shape < asked.shape_count; shape++)
        EXPECT(asked.shapes[shape] != shared_bytes);
    EXPECT(asked.shape_count < MOST_SHAPES && shared_bytes <= asked.allowed);
    asked.shapes[asked.shape_count++] = shared_bytes;
    *blocks = (int)(TEST_DEVICE_SHARED_BYTES / (shared_bytes + DECLARED_BYTES));
    return 0;
}

static const WhimKernel kernel = {"reverse", &asked,
                                  &(const WhimKernelQueries){describe, allow_shared, blocks_per_processor}};

typedef struct {
    WhimBlockScratch scratch;
    int64_t *rows;
    size_t blocks, length;
} Reversal;

/* All blocks fill their scratch before any reads it, as blocks that run together may. */
static void reverse(const void *arguments)
{
    const Reversal *given = arguments;
    size_t length = given->length, stride = given->scratch.stride + given->scratch.shared_bytes;
    char *shared = given->scratch.global ? nullptr : malloc(given->blocks * stride);
    char *scratch = given->scratch.global ? given->scratch.global : shared;
    EXPECT(scratch);
    for (int is_reading = 0; is_reading < 2; is_reading++)
        for (size_t block = 0; block < given->blocks; block++) {
            int64_t *row = given->rows + block * length, *copy = (int64_t *)(scratch + block * stride);
            for (size_t i = 0; i < length; i++)
                if (is_reading)
                    row[i] = copy[length - 1 - i];
                else
                    copy[i] = row[i];
        }
    free(shared);
}

void launch_reverse(WhimStream *stream, int64_t *rows, size_t blocks, size_t length)
{
    WhimBlockScratch scratch = whim_kernel_scratch(stream, &kernel, blocks, length * sizeof *rows);
    EXPECT(scratch.shared_bytes == 0 || scratch.shared_bytes <= asked.allowed);
    test_launch(stream, reverse, &(Reversal){scratch, rows, blocks, length});
}

WhimKernelAttributes attributes_of_reverse(WhimStream *stream, size_t length)
{
    return whim_kernel_look_up(stream, &kernel, THREADS, length * sizeof(int64_t));
}
