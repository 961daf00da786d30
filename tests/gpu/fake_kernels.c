#include "kernels.h"
#include "test_device.h"

#include <time.h>

typedef struct {
    int64_t *values;
    size_t count;
} Values;

static void square(const void *arguments)
{
    const Values *given = arguments;
    for (size_t i = 0; i < given->count; i++)
        given->values[i] *= given->values[i];
}

static void dawdle(const void *arguments)
{
    nanosleep(arguments, NULL);
}

static void wild_write(const void *arguments)
{
    dawdle(arguments);
    test_device_fault();
}

void launch_square(WhimStream *stream, int64_t *values, size_t count)
{
    test_launch(stream, square, &(Values){values, count});
}

void launch_dawdle(WhimStream *stream)
{
    test_launch(stream, dawdle, &(struct timespec){.tv_nsec = 5000000});
}

void launch_brief_dawdle(WhimStream *stream)
{
    test_launch(stream, dawdle, &(struct timespec){.tv_nsec = 2500000});
}

void launch_wild_write(WhimStream *stream)
{
    /* The delay lets the host queue its notification first, so that only the watchdog can see the fault. */
    test_launch(stream, wild_write, &(struct timespec){.tv_nsec = 100000000});
}

void launch_oversized(WhimStream *stream)
{
    test_launch_refused(stream, "oversized");
}

size_t free_device_bytes(WhimStream *)
{
    return test_device_free_bytes();
}
