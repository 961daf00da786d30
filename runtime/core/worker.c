#include "core/worker.h"

#include "core/congestion.h"
#include "core/flow.h"
#include "net/port.h"
#include "trace/profile.h"

#include <stdlib.h>

Worker *workers;
[[gnu::tls_model("initial-exec")]] thread_local Worker *this_worker;

void workers_open(const Options *options)
{
    size_t count = (size_t)layout.worker_count;
    workers = memory_zeroed_aligned(count * sizeof *workers, alignof(Worker));
    for (int index = 0; index < layout.worker_count; index++) {
        Worker *worker = &workers[index];
        worker->index = index;
        worker->activity = IN_SCHEDULER;
        worker->outlets = memory_zeroed_aligned(count * sizeof *worker->outlets, CACHE_LINE);
        worker->repaid = memory_zeroed_aligned(count * sizeof *worker->repaid, CACHE_LINE);
        sleeper_open(&worker->sleeper);
        if (options->statistics || options->trace_path)
            worker->profile = profile_open(options->trace_path != NULL);
        if (options->chaos)
            chaos_enable(&worker->chaos, options->chaos_seed, place_number(worker_place(worker)));
    }
}

/* A probe is not work, so the end of the job may overtake it. */
static void discard_leftovers(Worker *worker)
{
    Fifo arrivals = {};
    mailbox_collect(&worker->mailbox, &worker->pool, &arrivals);
    for (Message *message; (message = fifo_pop(&arrivals));)
        message_free(&worker->pool, message);
    while (worker->chaos.delayed.count)
        message_free(&worker->pool, heap_pop(&worker->chaos.delayed));
    while (worker->ready.count)
        message_free(&worker->pool, run_queue_pop(&worker->ready));
}

void workers_close(void)
{
    for (int index = 0; index < layout.worker_count; index++) {
        Worker *worker = &workers[index];
        discard_leftovers(worker);
        mailbox_close(&worker->mailbox);
        sleeper_close(&worker->sleeper);
        heap_close(&worker->ready.prioritised);
        heap_close(&worker->chaos.delayed);
        message_pool_clear(&worker->pool);
        profile_close(worker->profile);
        seed_queue_close(&worker->seeds);
        flow_close(worker);
        free(worker->repaid);
        free(worker->outlets);
    }
    free(workers);
    workers = NULL;
}

Worker *worker_calling(const char *call)
{
    if (!this_worker)
        whim_abort("%s needs a worker thread of a running job", call);
    return this_worker;
}

Worker *driver_calling(const char *call)
{
    Worker *worker = worker_calling(call);
    if (worker->activity != IN_DRIVER)
        whim_abort("only the driver may call %s", call);
    return worker;
}

void worker_refuse_send(const char *call)
{
    bool in_loop = worker_calling(call)->activity == IN_LOOP_BODY;
    whim_abort("%s is not allowed %s", call,
               in_loop ? "in the body of a parallel loop" : "once chares are being destroyed");
}

int whim_worker(void)
{
    return workers ? worker_calling("whim_worker")->index : 0;
}

void worker_accept(Worker *worker, Message *message)
{
    if (worker->chaos.enabled)
        chaos_delay(&worker->chaos, message, clock_now());
    else
        run_queue_push(&worker->ready, message);
}

/* A ring takes 40 KiB, and a look in each poll. Most pairs of a large process exchange too little for that.
 * Waiting for an empty stack keeps the ring's first messages from overtaking. */
static NEVER_INLINE void consider_ring(const Worker *worker, Outlet *outlet, Worker *receiver)
{
    enum { MESSAGES_BEFORE_A_RING = 64 };
    outlet->receiver = receiver;
    if (++outlet->sent_without_ring > MESSAGES_BEFORE_A_RING && mailbox_stack_is_empty(&receiver->mailbox))
        outlet->ring = mailbox_add_ring(&receiver->mailbox, LOCAL_CREDITORS - worker->index);
}

/* Returns the backlog, or more. */
static uint64_t send_to_neighbour(Worker *worker, int index, Message *message)
{
    Outlet *outlet = &worker->outlets[index];
    if (!outlet->ring)
        consider_ring(worker, outlet, &workers[index]);
    outlet->lent += flow_weight(message);
    if (outlet->ring && ring_put(outlet->ring, message)) {
        message_free(&worker->pool, message);
    } else {
        message->creditor = LOCAL_CREDITORS - worker->index;
        mailbox_push(&outlet->receiver->mailbox, message);
    }

    /* A sure wake-up would stall the sender until its stores have landed, so that waits for the flush. */
    if (sleeper_seems_asleep(&outlet->receiver->sleeper)) {
        sleeper_wake(&outlet->receiver->sleeper);
    } else if (!outlet->wake_owed) {
        outlet->wake_owed = true;
        outlet->next_owed = worker->wakes_owed;
        worker->wakes_owed = outlet;
    }
    return outlet->lent - outlet->known_repaid;
}

static Reach reach_of(const Worker *worker, Place to)
{
    if (to.rank != layout.rank)
        return REACH_NETWORK;
    return to.worker != worker->index ? REACH_SAME_PROCESS : REACH_SAME_WORKER;
}

void worker_send_anywhere(Worker *worker, Place to, Message *message)
{
    Reach reach = reach_of(worker, to);
    bool is_work = message_is_work(message);
    if (is_work) {
        count_one(&worker->begun);
        if (worker->profile)
            profile_message(worker->profile, reach, message);
    }
    worker->has_sent |= reach != REACH_SAME_WORKER;
    int32_t priority = message->envelope.priority;
    uint64_t data_size = message->envelope.data_size, backlog = 0;
    if (reach == REACH_NETWORK) {
        backlog = port_send(worker->port, place_number(to), message);
        message_free(&worker->pool, message);
    } else if (reach == REACH_SAME_PROCESS) {
        backlog = send_to_neighbour(worker, to.worker, message);
    } else if (!worker->congestion.is_on || !congestion_set_aside(worker, message)) {
        worker_accept(worker, message);
    }
    if (backlog > USUAL_ALLOWANCE && is_work)
        flow_wait_for_room(worker, to, priority, data_size);
}

void worker_signal(Worker *worker, Place to, MessageKind kind, const void *args, size_t args_size)
{
    Envelope envelope = {.kind = kind, .args_size = (uint32_t)args_size};
    worker_send(worker, to, message_create(&worker->pool, &envelope, args, NULL));
}

void worker_flush_outlets(Worker *worker)
{
    if (worker->port)
        port_flush(worker->port);
    for (Outlet *outlet = worker->wakes_owed; outlet; outlet = outlet->next_owed) {
        outlet->wake_owed = false;
        sleeper_wake(&outlet->receiver->sleeper);
    }
    worker->wakes_owed = NULL;
    worker->has_sent = false;
}

bool worker_collect(Worker *worker, Fifo *arrivals)
{
    if (!mailbox_is_unused(&worker->mailbox))
        mailbox_collect(&worker->mailbox, &worker->pool, arrivals);
    return worker->port && port_progress(worker->port, &worker->pool, arrivals);
}

[[gnu::flatten]] bool worker_poll_everything(Worker *worker)
{
    Fifo arrivals = {};
    bool network_moved = worker_collect(worker, &arrivals);
    for (Message *message; (message = fifo_pop(&arrivals));)
        worker_accept(worker, message);
    if (worker->chaos.delayed.count)
        chaos_release(&worker->chaos, &worker->ready, clock_now());
    return worker->ready.count || network_moved;
}
