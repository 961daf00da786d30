#include "object/future.h"

#include "object/callback.h"

#include <inttypes.h>
#include <stdlib.h>

/* Callbacks name a future by its serial, so that a late result cannot touch a freed one. */
static Table futures;
static int64_t futures_made;

static TableKey key_of(int64_t serial)
{
    return (TableKey){.minor = (uint64_t)serial};
}

WhimFuture *whim_future(void)
{
    driver_calling("whim_future");
    WhimFuture *future = memory_alloc(sizeof *future);
    *future = (WhimFuture){.serial = futures_made++};
    table_insert(&futures, key_of(future->serial), future);
    return future;
}

int64_t futures_next_serial(void)
{
    return futures_made;
}

void futures_skip_to(int64_t serial)
{
    if (futures_made < serial)
        futures_made = serial;
}

size_t futures_alive(void)
{
    return futures.count;
}

WhimCallback whim_fulfil(WhimFuture *future)
{
    return (WhimCallback){.kind = CALLBACK_FUTURE, .tag = future->serial};
}

void futures_note_waits(StallNotes *notes)
{
    size_t others = 0;
    for (size_t slot = 0; slot < futures.capacity; slot++) {
        const WhimFuture *future = futures.slots[slot].value;
        if (!future || future->fulfilled)
            continue;
        if (future->awaited)
            stall_note(notes, "the driver waits for future %" PRId64 " at %s", future->serial,
                       future->wait_site ? future->wait_site : "an unknown line");
        else
            others++;
    }
    if (others)
        stall_note(notes, "other futures without a result: %zu", others);
}

void future_handle_result(Worker *worker, Message *message)
{
    WhimFuture *future = table_find(&futures, key_of(message->envelope.index));
    if (!future) {
        message_free(&worker->pool, message);
        return;
    }
    if (future->fulfilled)
        whim_abort("a future got a second result");
    future->fulfilled = true;
    future->result = message;
    if (future->awaited)
        count_one(&worker->begun);
}

size_t whim_future_size(const WhimFuture *future)
{
    if (!future->fulfilled)
        whim_abort("whim_future_size needs the result: call whim_wait first");
    return future->result->envelope.data_size;
}

static void release(void *value)
{
    WhimFuture *future = value;
    if (future->result)
        message_free(&this_worker->pool, future->result);
    free(future);
}

void whim_future_free(WhimFuture *future)
{
    if (!future)
        return;
    driver_calling("whim_future_free");
    table_remove(&futures, key_of(future->serial));
    release(future);
}

void futures_close(void)
{
    table_clear(&futures, release);
}
