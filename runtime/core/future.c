#include "core/future.h"

#include "core/scheduler.h"
#include "object/callback.h"

#include <stdlib.h>

struct WhimFuture {
    int64_t serial;
    bool fulfilled, awaited;
    Message *result;
};

/* Callbacks name a future by its serial, so that a late result cannot touch a freed one. */
static Table futures;
static int64_t futures_made;

static TableKey key_of(int64_t serial)
{
    return (TableKey){.minor = (uint64_t)serial};
}

static Worker *driver_calling(const char *call)
{
    Worker *worker = worker_calling(call);
    if (worker->activity != IN_DRIVER)
        whim_abort("only the driver may call %s", call);
    return worker;
}

WhimFuture *whim_future(void)
{
    driver_calling("whim_future");
    WhimFuture *future = memory_alloc(sizeof *future);
    *future = (WhimFuture){.serial = futures_made++};
    table_insert(&futures, key_of(future->serial), future);
    return future;
}

WhimCallback whim_fulfil(WhimFuture *future)
{
    return (WhimCallback){.kind = CALLBACK_FUTURE, .tag = future->serial};
}

/* The driver counts as a piece of work except while it waits, so a job without work is over or stalled. */
const void *whim_wait(WhimFuture *future)
{
    Worker *worker = driver_calling("whim_wait");
    if (!future->fulfilled) {
        future->awaited = true;
        count_one(&worker->finished);
        worker->activity = IN_SCHEDULER;
        scheduler_run(worker, &future->fulfilled);
        worker->activity = IN_DRIVER;
    }
    return message_data(future->result);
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
