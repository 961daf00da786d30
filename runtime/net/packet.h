/* What one active message carries between two workers. Small messages lie end to end in a batch. A large
 * one has a packet to itself, and its buffer travels beside it, uncopied.
 *
 * An envelope is written as the words in which it differs from the one before, after a byte that says which
 * those are. A short call then shares a cache line with UCX's own header. */
#ifndef WHIM_NET_PACKET_H
#define WHIM_NET_PACKET_H

#include "base/queue.h"

#include <string.h>

enum {
    BATCH_CAPACITY = 8000,      /* fits one segment of UCX's shared memory and TCP transports */
    LARGEST_HEADER_ARGS = 2048, /* UCX limits an active message's header, where a large message has them */
    ENVELOPE_WORDS = sizeof(Envelope) / sizeof(uint64_t),
    LONGEST_ENVELOPE = 1 + sizeof(Envelope),
};
static_assert(sizeof(Envelope) % sizeof(uint64_t) == 0 && ENVELOPE_WORDS <= 8, "a byte lists the words");

typedef struct Packet {
    struct Packet *next;
    struct Peer *peer;
    uint64_t weight;   /* of its messages, against the send window */
    void *buffer;      /* of a large message */
    struct Loan *loan; /* stands in for the buffer */
    size_t buffer_size;
    size_t size, capacity;
    int message_count;
    int handler;
    bool is_urgent;
    unsigned char bytes[]; /* a PacketHeader, then for each message its envelope, arguments and data */
} Packet;

/* Packed, so that received bytes need not be aligned. */
typedef struct [[gnu::packed, gnu::may_alias]] {
    uint64_t key; /* the job's */
    uint32_t sender : 24;
    uint32_t serial : 8; /* among chained batches */
} PacketHeader;

/* Free packets. A zeroed pool is empty. */
typedef struct {
    Packet *packets;
    size_t count;
} PacketPool;

/* `room` is for what follows the header. */
Packet *packet_create(PacketPool *pool, PacketHeader header, size_t room);
void packet_free(PacketPool *pool, Packet *packet);
void packet_pool_clear(PacketPool *pool);

/* A waiting message takes a block at the receiver, however little it carries. */
static inline uint64_t envelope_weight(const Envelope *envelope)
{
    return SMALL_BODY + envelope->args_size + envelope->data_size;
}

static inline size_t packet_room_needed(const Envelope *envelope)
{
    return LONGEST_ENVELOPE + envelope->args_size + envelope->data_size;
}

static inline bool packet_has_room(const Packet *packet, const Envelope *envelope)
{
    return packet_room_needed(envelope) <= packet->capacity - packet->size;
}

/* The reader of a batch must start from the same `previous` as its writer. Both update it. */
void packet_append(Packet *packet, Envelope *previous, const Envelope *envelope, const void *args,
                   const void *data);
void packet_read_batch(const void *bytes, size_t size, Envelope *previous, MessagePool *pool, Fifo *arrivals);

/* Takes over a reference to the buffer. */
Packet *packet_create_large(PacketPool *pool, PacketHeader header, const Envelope *envelope, const void *args,
                            void *buffer);
/* The message's buffer is still to be filled. */
Message *packet_read_large(const void *bytes, MessagePool *pool);

#endif
