/* What may and may not happen while a gate holds a stream of the test device back. */
#include "gpu/stream.h"
#include "kernels.h"
#include "scenario.h"
#include "test_device.h"

/* Counts the replies that reach it. By the job's end, all that were promised must have. */
typedef struct {
    int64_t promised, heard;
} Listener;

static void listener_destroy(void *chare)
{
    const Listener *listener = chare;
    EXPECT(listener->heard == listener->promised);
}
WHIM_CHARE(Listener, .destroy = listener_destroy);

WHIM_METHOD(Listener, listener_promise, int64_t)
{
    self->promised = *args;
}

WHIM_METHOD(Listener, listener_hear, WhimReply)
{
    self->heard++;
}

WHIM_METHOD(Listener, listener_tell, WhimCallback)
{
    whim_reply(*args, &self->heard, sizeof self->heard);
}

static WhimChare new_listener(int64_t promised)
{
    WhimChare listener = whim_chare(Listener, whim_rank_count() - 1);
    whim_send(listener, listener_promise, &promised);
    return listener;
}

/* Asks after a slow kernel on another stream, which gives a reply that is too early the time to arrive. */
static int64_t heard_by(WhimChare listener)
{
    WhimStream *bystander = new_stream();
    launch_dawdle(bystander);
    finish(bystander);
    whim_stream_destroy(bystander);

    WhimFuture *heard = whim_future();
    WhimCallback done = whim_fulfil(heard);
    whim_send(listener, listener_tell, &done);
    return *(const int64_t *)whim_wait(heard);
}

SCENARIO(slow_stream_delays_only_itself)
{
    WhimChare listener = new_listener(1);
    WhimStream *slow = new_stream();
    TestGate *gate = test_gate_close(slow);
    whim_stream_notify(slow, whim_callback(listener, listener_hear, 0));
    EXPECT(heard_by(listener) == 0);
    test_gate_open(gate);
    whim_stream_destroy(slow);
}

SCENARIO(notification_ignores_later_work)
{
    WhimStream *stream = new_stream();
    WhimFuture *done = whim_future();
    launch_dawdle(stream);
    whim_stream_notify(stream, whim_fulfil(done));
    TestGate *gate = test_gate_close(stream);
    whim_wait(done);
    EXPECT(whim_future_size(done) == 0);
    test_gate_open(gate);
    whim_stream_destroy(stream);
}

SCENARIO(drained_stream_needs_no_host_function)
{
    WhimChare listener = new_listener(2);
    WhimStream *stream = new_stream();
    WhimFuture *done = whim_future();
    void *native = stream->native;
    stream->native = stream->side;
    TestGate *gate = test_gate_close(stream);
    stream->native = native;
    launch_dawdle(stream);
    whim_stream_notify(stream, whim_callback(listener, listener_hear, 0));
    whim_stream_notify(stream, whim_fulfil(done));
    while (completions_awaited(&stream->completions) > 0)
        completions_collect(stream->device);
    whim_wait(done);
    whim_stream_notify(stream, whim_callback(listener, listener_hear, 0));
    test_gate_open(gate); /* the late host functions must not announce anything twice */
    whim_stream_destroy(stream);
}

SCENARIO(stream_waits_for_another)
{
    WhimChare listener = new_listener(1);
    WhimStream *leader = new_stream();
    WhimStream *follower = new_stream();
    TestGate *earlier = test_gate_close(leader);
    whim_stream_wait(follower, leader);
    TestGate *later = test_gate_close(leader);
    whim_stream_notify(follower, whim_callback(listener, listener_hear, 0));
    EXPECT(heard_by(listener) == 0);
    test_gate_open(earlier);
    finish(follower);
    test_gate_open(later);
    whim_stream_destroy(follower);
    whim_stream_destroy(leader);
}

/* Run it last: the driver returns with the work still queued. */
SCENARIO(shutdown_waits_for_notifications)
{
    enum { NOTIFICATIONS = 5 };
    WhimChare listener = new_listener(NOTIFICATIONS);
    WhimStream *stream = new_stream();
    for (int i = 0; i < NOTIFICATIONS; i++) {
        launch_dawdle(stream);
        whim_stream_notify(stream, whim_callback(listener, listener_hear, i));
    }
}

SCENARIO(device_block_is_reused_in_stream_order)
{
    enum { SIZE = 70000 };
    WhimStream *freer = new_stream();
    WhimStream *other = new_stream();
    void *block = whim_device_alloc(freer, SIZE);
    TestGate *gate = test_gate_close(freer);
    whim_device_free(freer, block);
    EXPECT(whim_device_alloc(other, SIZE) != block);
    EXPECT(whim_device_alloc(freer, SIZE - 1) == block);

    /* A second free, on a stream that is idle, does not undo the first one's wait. */
    WhimStream *idle = new_stream();
    whim_device_free(idle, block);
    EXPECT(whim_device_alloc(other, SIZE) != block);

    test_gate_open(gate);
    finish(freer);
    EXPECT(whim_device_alloc(other, SIZE) == block);
}

SCENARIO(pinned_block_waits_for_its_own_stream)
{
    enum { SIZE = 90000 };
    WhimStream *slow = new_stream();
    WhimStream *fast = new_stream();
    void *held = whim_pinned_alloc(slow, SIZE);
    void *passed = whim_pinned_alloc(fast, SIZE);
    TestGate *gate = test_gate_close(slow);
    whim_pinned_free(slow, held);
    whim_pinned_free(fast, passed);
    finish(fast);
    EXPECT(whim_pinned_alloc(slow, SIZE) == passed);
    EXPECT(whim_pinned_alloc(slow, SIZE) != held);

    test_gate_open(gate);
    finish(slow);
    EXPECT(whim_pinned_alloc(fast, SIZE) == held);
}

SCENARIO(free_waits_only_for_streams_that_could_use_the_block)
{
    enum { SIZE = 110000 };
    WhimStream *freer = new_stream(), *other = new_stream();
    TestGate *gate = test_gate_close(other);
    launch_dawdle(other);
    void *block = whim_pinned_alloc(freer, SIZE);
    whim_pinned_free(freer, block);
    EXPECT(whim_pinned_alloc(freer, SIZE) == block);

    launch_dawdle(other);
    whim_pinned_free_private(freer, block);
    EXPECT(whim_pinned_alloc(freer, SIZE) == block);

    /* A library such as cuBLAS is given the stream once, and reports nothing. */
    whim_stream_native(other);
    whim_pinned_free_private(freer, block);
    EXPECT(whim_pinned_alloc(freer, SIZE) == block);
    whim_pinned_free(freer, block);
    EXPECT(whim_pinned_alloc(freer, SIZE) != block);

    test_gate_open(gate);
    whim_stream_destroy(other);
    EXPECT(whim_pinned_alloc(freer, SIZE) == block);
}

SCENARIO(pool_statistics_add_up)
{
    enum { SIZE = 1 << 20 };
    WhimDevice *device = whim_device(NULL);
    WhimStream *stream = new_stream();
    WhimPoolStatistics before = whim_device_pool_statistics(device);
    EXPECT(whim_device_alloc(stream, 0) == NULL);
    EXPECT(whim_pinned_alloc(stream, 0) == NULL);
    whim_device_free(stream, NULL);
    whim_pinned_free(stream, NULL);
    whim_stream_copy(stream, NULL, NULL, 0);

    whim_device_free(stream, whim_device_alloc(stream, SIZE));
    whim_device_alloc(stream, SIZE - 100);
    whim_device_free(stream, whim_device_alloc(stream, 2 * SIZE));
    WhimPoolStatistics after = whim_device_pool_statistics(device);
    EXPECT(after.requests == before.requests + 3);
    EXPECT(after.allocations == before.allocations + 2);
    EXPECT(after.bytes_in_use == before.bytes_in_use + SIZE);
    EXPECT(after.bytes_cached == before.bytes_cached + 2 * SIZE);
    EXPECT(after.peak_bytes == after.bytes_in_use + after.bytes_cached);
    EXPECT(after.releases == 0);
}

typedef struct {
    WhimStream *stream;
    TestGate *gate;
} GatedOwner;
WHIM_CHARE(GatedOwner);

static void complete_behind_gate(void *chare, WhimBatch *batch)
{
    const GatedOwner *owner = chare;
    whim_batch_complete_after(batch, owner->stream, NULL, 0);
}

static void complete_mapped_at_once(void *stream, WhimBatch *batch)
{
    whim_batch_complete(batch, whim_batch_map(batch, stream, 1).results, 1);
}

/* Ends the job: the kernel may not have run yet. */
SCENARIO(mapped_batch_completed_at_once)
{
    whim_batcher_expect(
        whim_batcher_create(new_stream(), &(WhimBatchRules){.launch = complete_mapped_at_once}), 0);
}

typedef struct {
    WhimCallback answer, submitted;
} Submit;

/* The batcher is gone, and an empty batch has been launched, before either batch completes. */
WHIM_METHOD(GatedOwner, gated_submit, Submit)
{
    self->stream = new_stream();
    self->gate = test_gate_close(self->stream);
    WhimBatcher *batcher = whim_batcher_create(self, &(WhimBatchRules){.launch = complete_behind_gate});
    whim_batcher_expect(batcher, 0);
    whim_batcher_submit(batcher, NULL, args->answer);
    whim_batcher_expect(batcher, 1);
    whim_batcher_destroy(batcher);
    whim_reply(args->submitted, NULL, 0);
}

WHIM_METHOD(GatedOwner, gated_release, WhimNothing)
{
    test_gate_open(self->gate);
}

SCENARIO(batch_waits_for_its_stream)
{
    WhimChare listener = new_listener(1);
    WhimChare owner = whim_chare(GatedOwner, 0);
    WhimFuture *submitted = whim_future();
    whim_send(owner, gated_submit,
              &(Submit){whim_callback(listener, listener_hear, 0), whim_fulfil(submitted)});
    whim_wait(submitted);
    EXPECT(heard_by(listener) == 0);
    whim_send(owner, gated_release, WHIM_NOTHING);
}

/* Ends the job: the stream that owes a notification is not the one that faults. */
SCENARIO(fault_on_another_stream)
{
    WhimStream *waiting = new_stream();
    test_gate_close(waiting);
    launch_dawdle(waiting);
    launch_wild_write(new_stream());
    finish(waiting);
}

WHIM_MAP(by_row)
{
    return (int)(element->point.y % element->worker_count);
}

/* Only a worker can tell where such an element is. */
SCENARIO(notification_reaches_a_mapped_grid)
{
    WhimChare listener = whim_at_2d(whim_grid_with(Listener, 2, 2, 1, .map = &by_row), 1, 1);
    whim_send(listener, listener_promise, &(int64_t){1});
    WhimStream *stream = new_stream();
    whim_stream_notify(stream, whim_callback(listener, listener_hear, 0));
    whim_stream_destroy(stream);
}
