/* How messages reach a worker from the other threads of its process, without locks. A small message from a
 * worker travels by value, in a ring that only that pair shares. The rest travel by pointer, on a stack. */
#ifndef WHIM_CORE_MAILBOX_H
#define WHIM_CORE_MAILBOX_H

#include "base/queue.h"

#include <stdatomic.h>

typedef struct Ring Ring;

/* A zeroed one is empty. */
typedef struct {
    alignas(CACHE_LINE) _Atomic(Message *) stack;
    _Atomic(Ring *) rings;
} Mailbox;

/* A ring for the calling thread alone to put messages in. The mailbox owns it. They come out
 * with this creditor. */
Ring *mailbox_add_ring(Mailbox *mailbox, int creditor);
/* Copies the message. Fails if it is not small or the ring is full. */
bool ring_put(Ring *ring, const Message *message);
/* Any thread. Takes over the message. */
void mailbox_push(Mailbox *mailbox, Message *message);

/* Only the owner. Appends what has come to `arrivals`. */
void mailbox_collect(Mailbox *mailbox, MessagePool *pool, Fifo *arrivals);
static inline bool mailbox_stack_is_empty(Mailbox *mailbox)
{
    return !atomic_load_explicit(&mailbox->stack, memory_order_relaxed);
}

/* Whether nothing can have come, because there is no ring and the stack is empty. */
static inline bool mailbox_is_unused(Mailbox *mailbox)
{
    return !atomic_load_explicit(&mailbox->rings, memory_order_relaxed) && mailbox_stack_is_empty(mailbox);
}
void mailbox_close(Mailbox *mailbox);

#endif
