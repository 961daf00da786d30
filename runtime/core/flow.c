#include "core/flow.h"

#include "base/spin.h"
#include "core/congestion.h"
#include "trace/profile.h"

#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

/* A wait ends this far below the allowance: the receiver still has enough to do while the sender wakes. */
enum { RESUME_MARGIN = USUAL_ALLOWANCE / 2 };
/* The memory that a sender may spend on a receiver that is otherwise engaged. */
enum { SPARE_DIVISOR = 4, MOST_SPARE_BYTES = 1 << 30 };
constexpr Nanoseconds FIRST_INQUIRY = 100 * MILLISECOND;
constexpr Nanoseconds SPIN_DURATION = 50 * MICROSECOND;
constexpr Nanoseconds LONGEST_NAP = MILLISECOND;

typedef enum { PROBE_FOR_CYCLE, PROBE_FOR_URGENT_WORK, PROBE_FOUND_URGENT_WORK } ProbePurpose;

/* It describes its origin's wait. */
typedef struct {
    ProbePurpose purpose;
    int32_t priority; /* of the message that began the wait */
    uint64_t allowance;
    int64_t origin; /* a place number */
    uint64_t serial;
} Probe;

typedef enum { STILL_WAITING, HAS_ROOM, IN_CYCLE, RECEIVER_ENGAGED, OUT_OF_PATIENCE } Outcome;

typedef struct {
    Worker *worker;
    Place to;
    Probe own;
    uint64_t data_size; /* of the message that began it */
    Outcome outcome;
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

static void send_probe(Worker *worker, Place to, Probe probe, ProbePurpose purpose)
{
    probe.purpose = purpose;
    Envelope envelope = {.kind = MESSAGE_PROBE, .args_size = sizeof probe, .priority = INT32_MIN};
    worker_send(worker, to, message_create(&worker->pool, &envelope, &probe, NULL));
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
    bool seeks_cycle = probe->purpose == PROBE_FOR_CYCLE, is_own = probe->origin == wait->own.origin;
    flow_repay(wait->worker, message);
    if (is_own && probe->serial == wait->own.serial)
        wait->outcome = seeks_cycle ? IN_CYCLE : RECEIVER_ENGAGED;
    else if (!is_own && seeks_cycle)
        send_probe(wait->worker, wait->to, precedes(probe, &wait->own) ? *probe : wait->own, PROBE_FOR_CYCLE);
    message_free(&wait->worker->pool, message);
}

static bool has_more_urgent_work(const Worker *worker, int32_t priority)
{
    return (worker->ready.count && run_queue_priority(&worker->ready) < priority) ||
           (seed_queue_count(&worker->seeds) && seed_queue_priority(&worker->seeds) < priority);
}

/* Probes pile up behind a long method, and must not take each other for urgent work. */
void flow_handle_probe(Worker *worker, Message *message)
{
    Fifo probes = {};
    while (worker->ready.count && run_queue_next(&worker->ready)->envelope.kind == MESSAGE_PROBE) {
        Message *next = run_queue_pop(&worker->ready);
        flow_repay(worker, next);
        fifo_push(&probes, next);
    }
    for (; message; message = fifo_pop(&probes)) {
        const Probe *probe = message_args(message);
        if (probe->purpose == PROBE_FOR_URGENT_WORK && has_more_urgent_work(worker, probe->priority))
            send_probe(worker, place_numbered((int)probe->origin), *probe, PROBE_FOUND_URGENT_WORK);
        message_free(&worker->pool, message);
    }
}

/* Returns whether the network moved. */
static bool exchange(Wait *wait)
{
    Fifo arrivals = {};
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

/* A huge message counts for less than it holds, so the last one stands for the others. */
static bool can_spare_twice_the_allowance(const Wait *wait)
{
    double memory_per_cpu = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) /
                            (double)sysconf(_SC_NPROCESSORS_CONF);
    double bytes = (double)wait->own.allowance * MAX(1, (double)wait->data_size / HEAVIEST_BACKLOG);
    return 2 * bytes <= MIN(memory_per_cpu / SPARE_DIVISOR, MOST_SPARE_BYTES);
}

static void inquire_about_receiver(Wait *wait)
{
    if (!can_spare_twice_the_allowance(wait))
        return;
    if (wait->to.rank == layout.rank &&
        atomic_load_explicit(&workers[wait->to.worker].loop.open, memory_order_relaxed))
        wait->outcome = RECEIVER_ENGAGED;
    else
        send_probe(wait->worker, wait->to, wait->own, PROBE_FOR_URGENT_WORK);
}

/* The worker's event loop would fire timers in the middle of a method, so this cannot sleep there. */
static void pause_after(Nanoseconds quiet, size_t turn)
{
    if (quiet < SPIN_DURATION)
        spin_once(turn);
    else
        nanosleep(&(struct timespec){.tv_nsec = MIN(quiet / 8, LONGEST_NAP)}, NULL);
}

/* Only a new low is progress, because probes join the backlog and leave it. */
static Outcome await_room(Wait *wait, uint64_t least_backlog)
{
    send_probe(wait->worker, wait->to, wait->own, PROBE_FOR_CYCLE);
    Nanoseconds patience = (Nanoseconds)(wait->own.allowance / USUAL_ALLOWANCE) * FLOW_PATIENCE;
    Nanoseconds last_repaid = clock_now(), last_moved = last_repaid, until_inquiry = FIRST_INQUIRY;
    for (size_t turn = 1;; turn++) {
        bool network_moved = exchange(wait);
        Nanoseconds now = clock_now();
        uint64_t backlog = backlog_with(wait->worker, wait->to);
        if (backlog + RESUME_MARGIN <= wait->own.allowance)
            return HAS_ROOM;
        if (backlog < least_backlog) {
            least_backlog = backlog;
            last_repaid = now;
            until_inquiry = FIRST_INQUIRY;
        } else if (now - last_repaid > until_inquiry) {
            inquire_about_receiver(wait);
            until_inquiry *= 2;
        }
        if (wait->outcome != STILL_WAITING)
            return wait->outcome;
        if (now - last_repaid > patience)
            return OUT_OF_PATIENCE;
        if (network_moved)
            last_moved = now;
        pause_after(now - last_moved, turn);
    }
}

void flow_wait_for_room(Worker *worker, Place to, int32_t priority, uint64_t data_size)
{
    TableKey key = {.minor = (uint64_t)place_number(to)};
    uint64_t *raised = table_find(&worker->flow.allowances, key);
    uint64_t allowance = raised ? *raised : USUAL_ALLOWANCE, backlog = backlog_with(worker, to);
    if (backlog <= allowance)
        return;
    Probe own = {.priority = priority,
                 .allowance = allowance,
                 .origin = place_number(worker_place(worker)),
                 .serial = ++worker->flow.waits_made};
    Phase outer = profile_enter(worker->profile, PHASE_IDLE);
    Outcome outcome = await_room(&(Wait){worker, to, own, data_size, STILL_WAITING}, backlog);
    profile_leave(worker->profile, outer);
    if (outcome == HAS_ROOM)
        return;
    if (!raised) {
        raised = memory_alloc(sizeof *raised);
        table_insert(&worker->flow.allowances, key, raised);
    }
    *raised = 2 * allowance;
    if (outcome == IN_CYCLE)
        congestion_begin(worker);
}

uint64_t flow_review_allowances(Worker *worker)
{
    uint64_t largest = 0;
    const Table *raised = &worker->flow.allowances;
    for (size_t slot = 0; slot < raised->capacity; slot++) {
        if (!raised->slots[slot].value)
            continue;
        uint64_t backlog = backlog_with(worker, place_numbered((int)raised->slots[slot].key.minor));
        largest = MAX(largest, backlog);
    }
    if (largest + RESUME_MARGIN > USUAL_ALLOWANCE)
        return largest;
    flow_close(worker);
    return 0;
}

void flow_close(Worker *worker)
{
    table_clear(&worker->flow.allowances, free);
}
