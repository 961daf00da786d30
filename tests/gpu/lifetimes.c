/* Blocks that are freed on one stream while another still uses them, with no wait between the two. */
#include "kernels.h"
#include "scenario.h"

#include <string.h>

enum { COUNT = 1500, SIZE = COUNT * sizeof(int64_t) };

static int64_t *pinned_sevens(WhimStream *stream)
{
    int64_t *values = whim_pinned_alloc(stream, SIZE);
    for (int i = 0; i < COUNT; i++)
        values[i] = 7;
    return values;
}

static void expect_all(const int64_t *values, int64_t wanted)
{
    for (int i = 0; i < COUNT; i++)
        EXPECT(values[i] == wanted);
}

/* The next owner is the freeing stream, and then a third. Either clears the block at once. */
SCENARIO(device_block_outlives_work_on_other_streams)
{
    WhimStream *freer = new_stream(), *user = new_stream(), *third = new_stream();
    int64_t *values = pinned_sevens(user);
    for (int turn = 0; turn < 2; turn++) {
        whim_device_trim(whim_device(nullptr));
        int64_t *block = whim_device_alloc(freer, SIZE);
        finish(freer);
        whim_stream_copy(user, block, values, SIZE);
        launch_dawdle(user);
        launch_square(user, block, COUNT);
        whim_stream_copy(user, values, block, SIZE);
        whim_device_free(freer, block);

        WhimStream *heir = turn == 0 ? freer : third;
        int64_t *next = whim_device_alloc(heir, SIZE);
        EXPECT(heir != freer || next == block);
        launch_brief_dawdle(heir);
        whim_stream_zero(heir, next, SIZE);
        finish(user);
        expect_all(values, turn == 0 ? 49 : 49 * 49);
        whim_device_free(heir, next);
    }
    whim_pinned_free(user, values);
    whim_stream_destroy(third);
    whim_stream_destroy(user);
    whim_stream_destroy(freer);
}

/* With room for only two blocks, the third request has to wait for the copy. */
SCENARIO(pinned_block_outlives_a_copy_on_another_stream)
{
    WhimDevice *device = whim_device(nullptr);
    WhimStream *freer = new_stream(), *user = new_stream();
    for (int is_limited = 0; is_limited < 2; is_limited++) {
        whim_pinned_trim(device);
        int64_t *results = whim_pinned_alloc(user, SIZE), *staged = pinned_sevens(freer);
        if (is_limited)
            whim_pinned_limit(device, whim_pinned_pool_statistics(device).bytes_in_use);
        launch_dawdle(user);
        whim_stream_copy(user, whim_stream_scratch(user, SIZE), staged, SIZE);
        whim_stream_copy(user, results, whim_stream_scratch(user, SIZE), SIZE);
        whim_pinned_free(freer, staged);
        finish(freer);

        void *next = memset(whim_pinned_alloc(freer, SIZE), 0, SIZE);
        EXPECT(!is_limited || next == staged);
        finish(user);
        expect_all(results, 7);
        whim_pinned_free(freer, next);
        whim_pinned_free(user, results);
    }
    whim_pinned_limit(device, SIZE_MAX);
    whim_stream_destroy(user);
    whim_stream_destroy(freer);
}

SCENARIO(host_ahead_of_two_streams_allocates_once)
{
    WhimDevice *device = whim_device(nullptr);
    WhimStream *first = new_stream(), *second = new_stream();
    uint64_t before = whim_device_pool_statistics(device).allocations;
    launch_dawdle(first);
    for (int turn = 0; turn < 20; turn++) {
        void *block = whim_device_alloc(first, SIZE);
        whim_stream_zero(first, block, SIZE);
        whim_stream_wait(second, first);
        launch_square(second, block, COUNT);
        whim_device_free(first, block);
    }
    EXPECT(whim_device_pool_statistics(device).allocations <= before + 1);
    whim_stream_destroy(second);
    whim_stream_destroy(first);
}
