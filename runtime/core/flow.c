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
    uint64_t *raised = table_find(&worker->flow.allowances, key);
    uint64_t allowance = raised ? *raised : USUAL_ALLOWANCE, backlog = backlog_with(worker, to);
    if (backlog <= allowance)
        return;
    Wait wait = {
        worker, to, {allowance, place_number(worker_place(worker)), ++worker->flow.waits_made}, false};
    Phase outer = profile_enter(worker->profile, PHASE_IDLE);
    bool has_room = await_room(&wait, backlog);
    profile_leave(worker->profile, outer);
    if (has_room)
        return;
    if (!raised) {
        raised = memory_alloc(sizeof *raised);
        table_insert(&worker->flow.allowances, key, raised);
    }
    *raised = 2 * allowance;
    if (wait.in_cycle) {
        worker->flow.congested = true;
        worker->flow.least_backlog = UINT64_MAX;
    }
}

void flow_close(Worker *worker)
{
    table_clear(&worker->flow.allowances, free);
}

void flow_reset_allowances(Worker *worker)
{
    if (worker->flow.allowances.count && !worker->flow.congested)
        flow_close(worker);
}

bool flow_set_aside(Worker *worker, Message *message)
{
    const Envelope *call = &message->envelope, *caller = worker->running ? &worker->running->envelope : NULL;
    bool is_call = call->kind == MESSAGE_INVOKE || call->kind == MESSAGE_INVOKE_SPAWNED;
    if (!is_call || !caller || caller->collection != call->collection || caller->index != call->index)
        return false;
    fifo_push(&worker->flow.set_aside, message);
    return true;
}

static uint64_t largest_raised_backlog(Worker *worker)
{
    uint64_t largest = 0;
    const Table *raised = &worker->flow.allowances;
    for (const TableSlot *slot = raised->slots; slot < raised->slots + raised->capacity; slot++) {
        uint64_t backlog = slot->value ? backlog_with(worker, place_numbered((int)slot->key.minor)) : 0;
        largest = backlog > largest ? backlog : largest;
    }
    return largest;
}

/* Only a new low is progress. Other traffic may keep the backlog level until a call that was set aside runs.
 */
void flow_review_congestion(Worker *worker)
{
    Flow *flow = &worker->flow;
    uint64_t backlog = largest_raised_backlog(worker);
    Nanoseconds now = clock_last_tick();
    if (backlog < flow->least_backlog) {
        flow->least_backlog = backlog;
        flow->last_progress = now;
    }
    bool has_drained = backlog + RESUME_MARGIN <= USUAL_ALLOWANCE;
    if (!has_drained && now - flow->last_progress <= PATIENCE)
        return;
    flow->congested = false;
    if (has_drained)
        flow_reset_allowances(worker);
    for (Message *message; (message = fifo_pop(&flow->set_aside));)
        worker_accept(worker, message);
}

void flow_handle_probe(Worker *worker, Message *message)
{
    message_free(&worker->pool, message);
}
