/* The pools, judged by the data that passes through them. */
#include "kernels.h"
#include "scenario.h"

enum { COUNT = 1000, SIZE = COUNT * sizeof(int64_t) };

static void fill(int64_t *values, int64_t first)
{
    for (int i = 0; i < COUNT; i++)
        values[i] = first + i;
}

static void expect_squares(const int64_t *values, int64_t first)
{
    for (int i = 0; i < COUNT; i++)
        EXPECT(values[i] == (first + i) * (first + i));
}

/* Frees both of its blocks while the work on them is still queued. */
static void queue_squares(WhimStream *stream, int64_t *results, int64_t first)
{
    int64_t *staged = whim_pinned_alloc(stream, SIZE);
    int64_t *values = whim_device_alloc(stream, SIZE);
    fill(staged, first);
    launch_dawdle(stream);
    whim_stream_copy(stream, values, staged, SIZE);
    launch_square(stream, values, COUNT);
    launch_dawdle(stream);
    whim_stream_copy(stream, results, values, SIZE);
    whim_pinned_free(stream, staged);
    whim_device_free(stream, values);
}

SCENARIO(early_frees_keep_their_data)
{
    enum { STREAMS = 3, JOBS = 9 };
    WhimStream *streams[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        streams[i] = new_stream();
    int64_t *results = whim_pinned_alloc(streams[0], JOBS * SIZE);
    for (int job = 0; job < JOBS; job++)
        queue_squares(streams[job % STREAMS], results + job * COUNT, job * COUNT);
    for (int i = 1; i < STREAMS; i++)
        whim_stream_wait(streams[0], streams[i]);
    finish(streams[0]);

    for (int job = 0; job < JOBS; job++)
        expect_squares(results + job * COUNT, job * COUNT);
    whim_pinned_free(streams[0], results);
    for (int i = 0; i < STREAMS; i++)
        whim_stream_destroy(streams[i]);
}

static uint64_t allocations(void)
{
    WhimDevice *device = whim_device(NULL);
    return whim_device_pool_statistics(device).allocations + whim_pinned_pool_statistics(device).allocations;
}

SCENARIO(steady_steps_allocate_nothing)
{
    WhimStream *stream = new_stream();
    uint64_t after_first_step = 0;
    for (int step = 0; step < 4; step++) {
        int64_t *results = whim_pinned_alloc(stream, SIZE);
        whim_stream_zero(stream, whim_stream_scratch(stream, 3 * SIZE), 3 * SIZE);
        queue_squares(stream, results, step);
        finish(stream);
        expect_squares(results, step);
        whim_pinned_free(stream, results);
        finish(stream);
        if (step == 0)
            after_first_step = allocations();
        EXPECT(allocations() == after_first_step);
    }
    whim_stream_destroy(stream);
}

SCENARIO(scratch_grows_under_queued_work)
{
    enum { STREAMS = 2, GROWTHS = 4 };
    WhimStream *streams[STREAMS] = {new_stream(), new_stream()};
    int64_t *values = whim_pinned_alloc(streams[0], STREAMS * GROWTHS * SIZE);
    for (int job = 0; job < STREAMS * GROWTHS; job++) {
        WhimStream *stream = streams[job % STREAMS];
        int64_t *part = values + job * COUNT;
        int64_t *scratch = whim_stream_scratch(stream, (size_t)SIZE << (job + 1) / STREAMS);
        fill(part, job * COUNT);
        whim_stream_copy(stream, scratch, part, SIZE);
        launch_dawdle(stream);
        launch_square(stream, scratch, COUNT);
        whim_stream_copy(stream, part, scratch, SIZE);
    }
    EXPECT(whim_stream_scratch(streams[0], 1) != whim_stream_scratch(streams[1], 1));
    whim_stream_destroy(streams[1]);
    finish(streams[0]);

    for (int job = 0; job < STREAMS * GROWTHS; job++)
        expect_squares(values + job * COUNT, job * COUNT);
    whim_pinned_free(streams[0], values);
    whim_stream_destroy(streams[0]);
}

/* Takes most of the device's free memory, so it wants the device to itself. */
SCENARIO(cache_yields_to_a_larger_block)
{
    WhimDevice *device = whim_device(NULL);
    WhimStream *stream = new_stream();
    size_t tenth = free_device_bytes(stream) / 10 / SIZE * SIZE;
    int64_t *results = whim_pinned_alloc(stream, SIZE);

    int64_t *smaller = whim_device_alloc(stream, 5 * tenth);
    launch_dawdle(stream);
    whim_stream_zero(stream, smaller, SIZE);
    whim_device_free(stream, smaller);
    uint64_t releases = whim_device_pool_statistics(device).releases;

    int64_t *larger = whim_device_alloc(stream, 6 * tenth);
    WhimPoolStatistics statistics = whim_device_pool_statistics(device);
    EXPECT(statistics.releases > releases);
    EXPECT(statistics.bytes_cached == 0);

    /* The allocation that failed on the way must not be blamed on this launch. */
    size_t length = 6 * tenth / sizeof *larger;
    int64_t *far_end = larger + length - COUNT;
    fill(results, 7);
    whim_stream_copy(stream, far_end, results, SIZE);
    launch_square(stream, far_end, COUNT);
    whim_stream_copy(stream, results, far_end, SIZE);
    finish(stream);
    expect_squares(results, 7);
    /* The stream and both blocks are left for the job's end to free. */
}

typedef struct {
    WhimStream *stream;
    int64_t *results;
    int64_t jobs;
    WhimCallback done;
} Borrower;

static void borrower_destroy(void *chare)
{
    Borrower *borrower = chare;
    whim_pinned_free(borrower->stream, borrower->results);
    whim_stream_destroy(borrower->stream);
}
WHIM_CHARE(Borrower, .destroy = borrower_destroy);
WHIM_DECLARE_METHOD(Borrower, borrower_check, WhimReply);

static void borrower_queue(Borrower *borrower)
{
    int64_t first = (whim_index(borrower) * 10 + borrower->jobs++) * COUNT;
    queue_squares(borrower->stream, borrower->results, first);
    whim_stream_notify(borrower->stream, whim_callback(whim_self(borrower), borrower_check, first));
}

WHIM_METHOD(Borrower, borrower_check, WhimReply)
{
    expect_squares(self->results, args->tag);
    if (self->jobs < 3)
        borrower_queue(self);
    else
        whim_contribute(self, WHIM_BARRIER, NULL, 0, self->done);
}

WHIM_METHOD(Borrower, borrower_start, WhimCallback)
{
    self->stream = new_stream();
    self->results = whim_pinned_alloc(self->stream, SIZE);
    self->done = *args;
    borrower_queue(self);
}

SCENARIO(workers_share_the_pools)
{
    WhimFuture *checked = whim_future();
    WhimCallback done = whim_fulfil(checked);
    whim_broadcast(whim_group(Borrower), borrower_start, &done);
    whim_wait(checked);
}
