/* Back-pressure. A sender's backlog with a receiver is the memory of what it has sent and, in this process,
 * the receiver has not begun to run, or, for another process, still waits behind the window. Past an
 * allowance the send waits. It queues what arrives meanwhile but runs nothing, so a wait could last for ever
 * in three ways:
 *
 * - Waiting workers form a cycle. Each waits for one other and sends it a probe, which a waiting worker
 *   passes on unless its own is smaller. So the last to wait makes the smallest probe go round and come back.
 * - The receiver is otherwise engaged: it has more urgent work, which another probe asks about, or a parallel
 *   loop that the sender could be helping with. The sender soon gives way, while it can spare the memory.
 * - The receiver does not run these messages until the sender goes on. Only time shows that, and the patience
 *   grows with the backlog, so a receiver that is merely slow soon stops being mistaken for it.
 *
 * In each case the sender doubles its allowance with that receiver, until the backlog has drained. */
#ifndef WHIM_CORE_FLOW_H
#define WHIM_CORE_FLOW_H

#include "core/worker.h"
#include "net/port.h"

enum { USUAL_ALLOWANCE = 8 * HEAVIEST_BACKLOG };
/* For each USUAL_ALLOWANCE of the backlog. */
constexpr Nanoseconds FLOW_PATIENCE = SECOND;

/* What a message to another thread adds to the backlog. */
static inline uint64_t flow_weight(const Message *message)
{
    uint64_t weight =
        sizeof *message + SMALL_BODY + message->envelope.args_size + message->envelope.data_size;
    return weight < HEAVIEST_BACKLOG ? weight : HEAVIEST_BACKLOG;
}

/* After a send of work, with this priority and size, that may have taken the backlog past USUAL_ALLOWANCE. */
void flow_wait_for_room(Worker *worker, Place to, int32_t priority, uint64_t data_size);
/* Returns the largest backlog that has a raised allowance. If all those have drained, it makes the allowances
 * usual again and returns 0. */
uint64_t flow_review_allowances(Worker *worker);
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
