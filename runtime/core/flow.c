#include "core/flow.h"

#include "core/spin.h"
#include "trace/profile.h"

#include <stdlib.h>
#include <time.h>

/* A wait ends this far below the allowance: the receiver still has enough to do while the sender wakes. */
enum { RESUME_MARGIN = USUAL_ALLOWANCE / 2 };
/* For each USUAL_ALLOWANCE of the backlog. */
#define PATIENCE SECOND
#define SPIN_DURATION (50 * MICROSECOND)
#define LONGEST_NAP MILLISECOND

typedef struct {
    uint64_t allowance;
    int64_t origin;  /* a place number */
    uint64_t serial; /* of the origin's wait */
} Probe;

typedef struct {
    Worker *worker;
    Place to;
    Probe own;
    bool in_cycle;
} Wait;

static uint64_t backlog_with(Worker *worker, Place to)
{
    if (to.rank != layout.rank)
        return port_backlog(worker->port, place_number(to));
    Outlet *outlet = &worker->outlets[to.worker];
    outlet->known_repaid =
        atomic_load_explicit(&outlet->receiver->repaid[worker->index], memory_order_relaxed);
    return outlet->lent - outlet->known_repaid;
}

static void send_probe(const Wait *wait, const Probe *probe)
{
    worker_signal(wait->worker, wait->to, MESSAGE_PROBE, probe, sizeof *probe);
}

/* The smallest allowance is doubled first, so that none runs away while another is what holds the cycle. */
static bool precedes(const Probe *left, const Probe *right)
{
    return left->allowance != right->allowance ? left->allowance < right->allowance
                                               : left->origin < right->origin;
}

static void take_probe(Wait *wait, Message *message)
{
    const Probe *probe = message_args(message);
    flow_repay(wait->worker, message);
    if (probe->origin == wait->own.origin)
        wait->in_cycle |= probe->serial == wait->own.serial;
    else
        send_probe(wait, precedes(probe, &wait->own) ? probe : &wait->own);
    message_free(&wait->worker->pool, message);
}

/* Returns whether the network moved. */
static bool exchange(Wait *wait)
{
    Fifo arrivals = {0};
    bool network_moved = worker_collect(wait->worker, &arrivals);
    for (Message *message; (message = fifo_pop(&arrivals));) {
        if (message->envelope.kind == MESSAGE_PROBE)
            take_probe(wait, message);
        else
            worker_accept(wait->worker, message);
    }
    worker_flush(wait->worker);
    return network_moved;
}

/* The worker's event loop would fire timers in the middle of a method, so this cannot sleep there. */
static void pause_after(Nanoseconds quiet, size_t turn)
{
    if (quiet < SPIN_DURATION)
        spin_once(turn);
    else
        nanosleep(&(struct timespec){.tv_nsec = quiet / 8 < LONGEST_NAP ? quiet / 8 : LONGEST_NAP}, NULL);
}

/* Returns whether there is room. */
static bool await_room(Wait *wait, uint64_t backlog)
{
    send_probe(wait, &wait->own);
    Nanoseconds last_repaid = clock_now(), last_moved = last_repaid;
    for (size_t turn = 1;; turn++) {
        bool network_moved = exchange(wait);
        Nanoseconds now = clock_now();
        uint64_t left = backlog_with(wait->worker, wait->to);
        if (left + RESUME_MARGIN <= wait->own.allowance)
            return true;
        if (left < backlog)
            last_repaid = now;
        backlog = left;
        if (wait->in_cycle ||
            now - last_repaid > (Nanoseconds)(wait->own.allowance / USUAL_ALLOWANCE) * PATIENCE)
            return false;
        if (network_moved)
            last_moved = now;
        pause_after(now - last_moved, turn);
    }
}

void flow_wait_for_room(Worker *worker, Place to)
{
    TableKey key = {.minor = (uint64_t)place_number(to)};
    uint64_t *raised = table_find(&worker->allowances, key);
    uint64_t allowance = raised ? *raised : USUAL_ALLOWANCE, backlog = backlog_with(worker, to);
    if (backlog <= allowance)
        return;
    Wait wait = {worker, to, {allowance, place_number(worker_place(worker)), ++worker->waits_made}, false};
    Phase outer = profile_enter(worker->profile, PHASE_IDLE);
    bool has_room = await_room(&wait, backlog);
    profile_leave(worker->profile, outer);
    if (has_room)
        return;
    if (!raised) {
        raised = memory_alloc(sizeof *raised);
        table_insert(&worker->allowances, key, raised);
    }
    *raised = 2 * allowance;
}

void flow_reset_allowances(Worker *worker)
{
    if (worker->allowances.count)
        table_clear(&worker->allowances, free);
}

void flow_handle_probe(Worker *worker, Message *message)
{
    message_free(&worker->pool, message);
}
