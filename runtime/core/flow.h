/* Back-pressure. A sender's backlog with a receiver is the memory of what it has sent and, in this process,
 * the receiver has not begun to run, or, for another process, still waits behind the window. Past an
 * allowance the send waits. It queues what arrives meanwhile but runs nothing, so a wait could last for ever
 * in two ways:
 *
 * - Waiting workers form a cycle. Each waits for one other and sends it a probe, which a waiting worker
 * passes on unless its own is smaller. So the last to wait makes the smallest probe go round and come back.
 * - The receiver does not run these messages until the sender goes on. Only time shows that, and the patience
 *   grows with the backlog, so a receiver that is merely slow soon stops being mistaken for it.
 *
 * Either way the sender doubles its allowance with that receiver, until it is next idle.
 *
 * Chares that call themselves to produce more could then outrun their workers' consumption for ever. So after
 * a cycle the worker is congested: it sets such calls aside, and runs the rest, until its backlogs have
 * drained. */
#ifndef WHIM_CORE_FLOW_H
#define WHIM_CORE_FLOW_H

#include "core/worker.h"
#include "net/port.h"

enum { USUAL_ALLOWANCE = 8 * HEAVIEST_BACKLOG };

/* What a message to another thread adds to the backlog. */
static inline uint64_t flow_weight(const Message *message)
{
    uint64_t weight =
        sizeof *message + SMALL_BODY + message->envelope.args_size + message->envelope.data_size;
    return weight < HEAVIEST_BACKLOG ? weight : HEAVIEST_BACKLOG;
}

/* After a send of work that may have taken the backlog past USUAL_ALLOWANCE. */
void flow_wait_for_room(Worker *worker, Place to);
/* Does nothing while the worker is congested. */
void flow_reset_allowances(Worker *worker);

/* These two are for a congested worker. The first returns whether it has kept a message for this same worker.
 * The second may end the congestion; nothing wakes the worker for that, so it only naps. */
bool flow_set_aside(Worker *worker, Message *message);
void flow_review_congestion(Worker *worker);
#define CONGESTED_NAP (200 * MICROSECOND)
void flow_close(Worker *worker);

/* Says that a message is about to run, which frees its share of its sender's backlog. */
static inline void flow_repay(Worker *worker, Message *message)
{
    if (message->creditor == NO_CREDITOR)
        return;
    if (message->creditor > NO_CREDITOR) {
        port_repay(worker->port, message);
        return;
    }
    _Atomic uint64_t *repaid = &worker->repaid[LOCAL_CREDITORS - message->creditor];
    atomic_store_explicit(repaid, atomic_load_explicit(repaid, memory_order_relaxed) + flow_weight(message),
                          memory_order_relaxed);
    message->creditor = NO_CREDITOR;
}

/* For a probe that finds the worker not waiting. */
void flow_handle_probe(Worker *worker, Message *message);

#endif
