#include "gpu/completion.h"

#include "base/memory.h"
#include "core/external.h"
#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/stream.h"
#include "object/callback.h"

#include <stdlib.h>
#include <whimbrel/job.h>

struct Completion {
    uint64_t position; /* in the stream's journal */
    WhimCallback done; /* unless `run` is set */
    void (*run)(void *context);
    void *context;
    int worker;
    STAILQ_ENTRY(Completion) link;
};

void completions_init(Completions *completions)
{
    *completions = (Completions){};
    pthread_mutex_init(&completions->lock, NULL);
    STAILQ_INIT(&completions->waiting);
}

void completions_destroy(Completions *completions)
{
    pthread_mutex_destroy(&completions->lock);
}

uint64_t completions_awaited(Completions *completions)
{
    pthread_mutex_lock(&completions->lock);
    uint64_t count = completions->announced < completions->queued ? completions->queued : 0;
    pthread_mutex_unlock(&completions->lock);
    return count;
}

/* Posting under the lock keeps them in order, whoever learns of them first. */
static void announce_first(WhimStream *stream, uint64_t count)
{
    Completions *completions = &stream->completions;
    pthread_mutex_lock(&completions->lock);
    for (; completions->announced < count; completions->announced++) {
        Completion *completion = STAILQ_FIRST(&completions->waiting);
        STAILQ_REMOVE_HEAD(&completions->waiting, link);
        journal_complete(&stream->journal, completion->position);
        if (completion->run)
            whim_external_post(completion->worker, completion->run, completion->context);
        else
            whim_external_reply(completion->worker, completion->done);
        free(completion);
    }
    pthread_mutex_unlock(&completions->lock);
}

/* The host function. Destroying a stream waits for it, so the stream is still there. */
static void announce_next(void *argument)
{
    WhimStream *stream = argument;
    announce_first(stream,
                   1 + atomic_fetch_add_explicit(&stream->completions.called, 1, memory_order_relaxed));
}

void completions_collect(void *context)
{
    WhimDevice *device = context;
    if (pthread_mutex_trylock(&device->streams_lock) != 0)
        return;
    for (WhimStream *stream = LIST_FIRST(&device->streams); stream; stream = LIST_NEXT(stream, link)) {
        uint64_t awaited = completions_awaited(&stream->completions);
        /* Faults are left to the watchdog. */
        if (awaited > 0 && device->driver->stream_query(stream->native) == 0)
            announce_first(stream, awaited);
    }
    pthread_mutex_unlock(&device->streams_lock);
}

static void queue_completion(WhimStream *stream, const Completion *outcome)
{
    WhimDevice *device = stream->device;
    Completions *completions = &stream->completions;
    Completion *completion = memory_alloc(sizeof *completion);
    *completion = *outcome;
    completion->position = atomic_load_explicit(&stream->journal.launched, memory_order_relaxed);

    whim_external_hold();
    whim_external_watch(completions_collect, device);
    pthread_mutex_lock(&completions->lock);
    STAILQ_INSERT_TAIL(&completions->waiting, completion, link);
    completions->queued++;
    pthread_mutex_unlock(&completions->lock);
    stream_order(stream, stream->side, stream->native);
    device_check(device, device->driver->call_host(stream->side, announce_next, stream),
                 "queuing a notification");
}

void whim_stream_notify(WhimStream *stream, WhimCallback done)
{
    queue_completion(stream, &(Completion){.done = done, .worker = callback_nearest_worker(done)});
}

void stream_then(WhimStream *stream, void (*run)(void *context), void *context)
{
    queue_completion(stream, &(Completion){.run = run, .context = context, .worker = whim_worker()});
}
