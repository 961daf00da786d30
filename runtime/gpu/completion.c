#include "gpu/completion.h"

#include "core/external.h"
#include "core/memory.h"
#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/stream.h"
#include "gpu/watchdog.h"

#include <stdlib.h>
#include <whimbrel/job.h>

typedef struct {
    WhimStream *stream;
    uint64_t position; /* in the stream's journal */
    WhimCallback done; /* unless `run` is set */
    void (*run)(void *context);
    void *context;
    int worker;
} Completion;

/* The host function. Destroying a stream waits for it, so the stream is still there. */
static void announce(void *argument)
{
    Completion *completion = argument;
    journal_complete(&completion->stream->journal, completion->position);
    atomic_fetch_sub_explicit(&completion->stream->notifications, 1, memory_order_relaxed);
    if (completion->run)
        whim_external_post(completion->worker, completion->run, completion->context);
    else
        whim_external_reply(completion->done);
    free(completion);
}

static void queue_completion(WhimStream *stream, const Completion *outcome)
{
    WhimDevice *device = stream->device;
    Completion *completion = memory_alloc(sizeof *completion);
    *completion = *outcome;
    completion->stream = stream;
    completion->position = stream->journal.launched;

    whim_external_hold();
    /* Relaxed: the watchdog reads it under the lock that starting the watchdog takes next. */
    atomic_fetch_add_explicit(&stream->notifications, 1, memory_order_relaxed);
    watchdog_start(device);
    stream_order(stream, stream->side, stream->native);
    device_check(device, device->driver->call_host(stream->side, announce, completion),
                 "queuing a notification");
}

void whim_stream_notify(WhimStream *stream, WhimCallback done)
{
    queue_completion(stream, &(Completion){.done = done});
}

void stream_then(WhimStream *stream, void (*run)(void *context), void *context)
{
    queue_completion(stream, &(Completion){.run = run, .context = context, .worker = whim_worker()});
}
