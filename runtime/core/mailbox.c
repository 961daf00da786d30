#include "core/mailbox.h"

#include <stdlib.h>

enum { RING_SLOTS = 128 };

/* The stamp shares a cache line with the envelope and 16 bytes of the body, so a short message costs the
 * receiver one miss. */
typedef struct {
    alignas(CACHE_LINE) _Atomic uint64_t stamp; /* how many messages the ring had carried, with this one */
    Envelope envelope;
    unsigned char body[SMALL_BODY];
} Slot;

struct Ring {
    struct {
        alignas(CACHE_LINE) uint64_t sent;
        uint64_t known_taken; /* spares the sender a look at the receiver's line until the ring seems full */
    } sender;
    struct {
        alignas(CACHE_LINE) _Atomic uint64_t taken;
        Ring *next;
        int creditor;
    } receiver;
    Slot slots[RING_SLOTS];
};

Ring *mailbox_add_ring(Mailbox *mailbox, int creditor)
{
    Ring *ring = memory_zeroed_aligned(sizeof *ring, alignof(Ring));
    ring->receiver.creditor = creditor;
    Ring *first = atomic_load_explicit(&mailbox->rings, memory_order_relaxed);
    do
        ring->receiver.next = first;
    while (!atomic_compare_exchange_weak_explicit(&mailbox->rings, &first, ring, memory_order_release,
                                                  memory_order_relaxed));
    return ring;
}

bool ring_put(Ring *ring, const Message *message)
{
    if (!message->small || message->buffer)
        return false;
    if (ring->sender.sent - ring->sender.known_taken == RING_SLOTS) {
        ring->sender.known_taken = atomic_load_explicit(&ring->receiver.taken, memory_order_acquire);
        if (ring->sender.sent - ring->sender.known_taken == RING_SLOTS)
            return false;
    }
    Slot *slot = &ring->slots[ring->sender.sent++ % RING_SLOTS];
    slot->envelope = message->envelope;
    memory_copy_small(slot->body, message->body,
                      envelope_data_offset(&message->envelope) + message->envelope.data_size);
    atomic_store_explicit(&slot->stamp, ring->sender.sent, memory_order_release);
    return true;
}

void mailbox_push(Mailbox *mailbox, Message *message)
{
    Message *top = atomic_load_explicit(&mailbox->stack, memory_order_relaxed);
    do
        message->next = top;
    while (!atomic_compare_exchange_weak_explicit(&mailbox->stack, &top, message, memory_order_release,
                                                  memory_order_relaxed));
}

static void collect_ring(Ring *ring, MessagePool *pool, Fifo *arrivals)
{
    uint64_t before = atomic_load_explicit(&ring->receiver.taken, memory_order_relaxed), taken = before;
    for (;; taken++) {
        Slot *slot = &ring->slots[taken % RING_SLOTS];
        if (atomic_load_explicit(&slot->stamp, memory_order_acquire) != taken + 1)
            break;
        const unsigned char *data = slot->body + envelope_data_offset(&slot->envelope);
        Message *message = message_create(pool, &slot->envelope, slot->body, data);
        message->creditor = ring->receiver.creditor;
        fifo_push(arrivals, message);
    }
    if (taken != before)
        atomic_store_explicit(&ring->receiver.taken, taken, memory_order_release);
}

static void collect_stack(Mailbox *mailbox, Fifo *arrivals)
{
    if (mailbox_stack_is_empty(mailbox))
        return;
    Message *newest = atomic_exchange_explicit(&mailbox->stack, NULL, memory_order_acquire), *oldest = NULL;
    for (Message *next; newest; newest = next) {
        next = newest->next;
        newest->next = oldest;
        oldest = newest;
    }
    for (Message *next; oldest; oldest = next) {
        next = oldest->next;
        fifo_push(arrivals, oldest);
    }
}

void mailbox_collect(Mailbox *mailbox, MessagePool *pool, Fifo *arrivals)
{
    for (Ring *ring = atomic_load_explicit(&mailbox->rings, memory_order_acquire); ring;
         ring = ring->receiver.next)
        collect_ring(ring, pool, arrivals);
    collect_stack(mailbox, arrivals);
}

void mailbox_close(Mailbox *mailbox)
{
    for (Ring *ring = atomic_load_explicit(&mailbox->rings, memory_order_acquire), *next; ring; ring = next) {
        next = ring->receiver.next;
        free(ring);
    }
}
