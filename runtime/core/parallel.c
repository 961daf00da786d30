#include "core/parallel.h"

#include "base/spin.h"
#include "core/worker.h"
#include "trace/profile.h"

/* Idle workers watch this one line instead of every worker's loop. */
static struct {
    alignas(CACHE_LINE) atomic_int count;
} open_loops;

bool parallel_wants_help(void)
{
    return atomic_load_explicit(&open_loops.count, memory_order_relaxed) > 0;
}

static bool run_next_task(Loop *loop)
{
    /* An owner that finds the tasks gone must also find every helper that took one counted. */
    size_t task = atomic_fetch_add_explicit(&loop->next_task, 1, memory_order_acq_rel);
    if (task >= loop->count)
        return false;
    if (task == loop->count - 1) {
        atomic_store_explicit(&loop->open, false, memory_order_seq_cst);
        atomic_fetch_sub_explicit(&open_loops.count, 1, memory_order_relaxed);
    }
    loop->body(loop->context, task);
    return true;
}

/* Polling only queues messages, and it keeps transfers moving while the loop computes. */
static void exchange_messages(Worker *worker)
{
    worker_poll(worker);
    worker_flush(worker);
}

static void help_with(Worker *worker, Loop *loop)
{
    atomic_fetch_add_explicit(&loop->helpers, 1, memory_order_seq_cst);
    if (atomic_load_explicit(&loop->open, memory_order_seq_cst)) {
        Phase outer = profile_enter(worker->profile, PHASE_LOOP_HELP);
        worker->activity = IN_LOOP_BODY;
        while (!worker->ready.count && run_next_task(loop))
            exchange_messages(worker);
        worker->activity = IN_SCHEDULER;
        profile_leave(worker->profile, outer);
    }
    atomic_fetch_sub_explicit(&loop->helpers, 1, memory_order_seq_cst);
}

bool parallel_help(Worker *worker)
{
    if (!parallel_wants_help())
        return false;
    for (int index = 0; index < layout.worker_count; index++) {
        Loop *loop = &workers[index].loop;
        if (atomic_load_explicit(&loop->open, memory_order_relaxed)) {
            help_with(worker, loop);
            return true;
        }
    }
    return false;
}

static void open_loop(Worker *worker, size_t count, void (*body)(void *context, size_t task), void *context)
{
    Loop *loop = &worker->loop;
    loop->count = count;
    loop->body = body;
    loop->context = context;
    atomic_store_explicit(&loop->next_task, 0, memory_order_relaxed);
    atomic_fetch_add_explicit(&open_loops.count, 1, memory_order_relaxed);
    atomic_store_explicit(&loop->open, true, memory_order_seq_cst);
    /* A worker that is awake may be deep in a method, so only those woken count as helpers. */
    size_t wanted = count - 1;
    for (int step = 1; step < layout.worker_count && wanted > 0; step++)
        wanted -= sleeper_wake(&workers[(worker->index + step) % layout.worker_count].sleeper);
}

static void await_helpers(Loop *loop)
{
    for (size_t turn = 1; atomic_load_explicit(&loop->helpers, memory_order_seq_cst) > 0; turn++)
        spin_once(turn);
}

void whim_parallel_for(size_t count, void (*body)(void *context, size_t task), void *context)
{
    Worker *worker = this_worker;
    if (!worker || worker->activity > IN_SCHEDULER) {
        for (size_t task = 0; task < count; task++)
            body(context, task);
        return;
    }
    if (count == 0)
        return;
    Activity activity = worker->activity;
    worker->activity = IN_LOOP_BODY;
    worker_flush(worker);
    open_loop(worker, count, body, context);
    while (run_next_task(&worker->loop))
        exchange_messages(worker);
    await_helpers(&worker->loop);
    worker->activity = activity;
}
