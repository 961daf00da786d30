#include "core/hooks.h"

#include <sched.h>
#include <stdlib.h>

typedef struct {
    void (*run)(void *context);
    void *context;
} Function;

typedef struct ShutdownHook {
    Function function;
    struct ShutdownHook *next;
} ShutdownHook;

static _Atomic uint64_t holds_taken;
/* A posted message can end the job before its poster has finished waking the worker. */
static atomic_int posts_under_way;
static _Atomic(ShutdownHook *) shutdown_hooks;

void whim_external_hold(void)
{
    /* Waking a sleeper would add a tenth of a millisecond to each GPU launch that is waited for. */
    worker_sending("starting outside work")->alert_until = clock_now() + 20 * MILLISECOND;
    atomic_fetch_add_explicit(&holds_taken, 1, memory_order_release);
}

void whim_external_watch(void (*check)(void *context), void *context)
{
    Worker *worker = worker_sending("watching outside work");
    worker->check_outside = check;
    worker->outside = context;
}

uint64_t external_holds_taken(void)
{
    return atomic_load_explicit(&holds_taken, memory_order_acquire);
}

/* The hold has already counted this message as begun. */
void whim_external_post(int worker, void (*run)(void *context), void *context)
{
    if (worker < 0 || worker >= layout.worker_count)
        whim_abort("cannot post to worker %d of %d", worker, layout.worker_count);
    Envelope envelope = {.kind = MESSAGE_FUNCTION, .args_size = sizeof(Function)};
    Message *message = message_create(NULL, &envelope, &(Function){run, context}, NULL);
    atomic_fetch_add_explicit(&posts_under_way, 1, memory_order_relaxed);
    mailbox_push(&workers[worker].mailbox, message);
    sleeper_wake(&workers[worker].sleeper);
    atomic_fetch_sub_explicit(&posts_under_way, 1, memory_order_release);
}

void external_send(Worker *worker, int to, void (*run)(void *buffer), void *buffer, size_t size)
{
    Envelope envelope = {.kind = MESSAGE_FUNCTION, .args_size = sizeof(Function), .data_size = size};
    worker_send(worker, (Place){layout.rank, to},
                message_adopt(&worker->pool, &envelope, &(Function){run, buffer}, buffer));
}

static void reply_and_free(void *callback)
{
    whim_reply(*(WhimCallback *)callback, NULL, 0);
    free(callback);
}

void whim_external_reply(int worker, WhimCallback callback)
{
    WhimCallback *copy = memory_alloc(sizeof *copy);
    *copy = callback;
    whim_external_post(worker, reply_and_free, copy);
}

void external_handle_function(Worker *worker, Message *message)
{
    const Function *function = message_args(message);
    function->run(function->context);
    message_free(&worker->pool, message);
}

void whim_at_shutdown(void (*run)(void *context), void *context)
{
    ShutdownHook *hook = memory_alloc(sizeof *hook);
    hook->function = (Function){run, context};
    hook->next = atomic_exchange_explicit(&shutdown_hooks, hook, memory_order_relaxed);
}

void external_close(void)
{
    for (ShutdownHook *hook; (hook = atomic_load_explicit(&shutdown_hooks, memory_order_relaxed));) {
        atomic_store_explicit(&shutdown_hooks, hook->next, memory_order_relaxed);
        hook->function.run(hook->function.context);
        free(hook);
    }
    while (atomic_load_explicit(&posts_under_way, memory_order_acquire) > 0)
        sched_yield();
    atomic_store_explicit(&holds_taken, 0, memory_order_relaxed);
}
