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
    struct Loan *loan; /* stands in for the end of its data */
    size_t buffer_size;
    size_t size, capacity;
    int message_count;
    int handler;
    uint32_t serial; /* among chained batches */
    bool is_urgent;
    unsigned char bytes[]; /* a PacketHeader, then for each message its envelope, arguments and data */
} Packet;

/* Packed, so that received bytes need not be aligned. */
typedef struct [[gnu::packed, gnu::may_alias]] {
    uint64_t key; /* the job's */
    uint32_t sender : 24;
    uint32_t serial : 8; /* the low bits of the packet's */
} PacketHeader;

/* Free packets. A zeroed pool is empty. */
typedef struct {
    Packet *packets;
    size_t count;
} PacketPool;

/* `room` is for what follows the header. */
static inline Packet *packet_create(PacketPool *pool, PacketHeader header, size_t room)
{
    size_t needed = sizeof header + room;
    size_t capacity = needed > BATCH_CAPACITY ? needed : BATCH_CAPACITY;
    Packet *packet = capacity == BATCH_CAPACITY ? pool->packets : NULL;
    if (packet) {
        pool->packets = packet->next;
        pool->count--;
    } else {
        packet = memory_alloc(sizeof *packet + capacity);
    }
    *packet = (Packet){.size = sizeof header, .capacity = capacity};
    *(PacketHeader *)packet->bytes = header;
    return packet;
}

void packet_free(PacketPool *pool, Packet *packet);
void packet_pool_clear(PacketPool *pool);

/* What UCX carries as data. A large message's `bytes` go as its header. */
static inline void *packet_data(Packet *packet)
{
    return packet->buffer_size ? packet->buffer : packet->bytes;
}

static inline size_t packet_data_size(const Packet *packet)
{
    return packet->buffer_size ? packet->buffer_size : packet->size;
}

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

static inline unsigned char *packet_write_bytes(unsigned char *cursor, const void *bytes, size_t size)
{
    memory_copy_small(cursor, bytes, size);
    return cursor + size;
}

unsigned char *packet_write_envelope(unsigned char *cursor, Envelope *previous, const Envelope *envelope);

/* The reader of a batch must start from the same `previous` as its writer. Both update it. Without `data`,
 * room is left for it. */
static inline void packet_append(Packet *packet, Envelope *previous, const Envelope *envelope,
                                 const void *args, const void *data)
{
    unsigned char *cursor = packet->bytes + packet->size;
    if (memcmp(previous, envelope, sizeof *envelope) == 0)
        *cursor++ = 0;
    else
        cursor = packet_write_envelope(cursor, previous, envelope);
    cursor = packet_write_bytes(cursor, args, envelope->args_size);
    if (data)
        memory_copy_small(cursor, data, envelope->data_size);
    packet->size = (size_t)(cursor - packet->bytes) + envelope->data_size;
    packet->weight += envelope_weight(envelope);
    packet->message_count++;
}

void packet_read_batch(const void *bytes, size_t size, Envelope *previous, MessagePool *pool, Fifo *arrivals);

/* Takes over a reference to the buffer. */
Packet *packet_create_large(PacketPool *pool, PacketHeader header, const Envelope *envelope, const void *args,
                            void *buffer);
/* The message's buffer is still to be filled. */
Message *packet_read_large(const void *bytes, MessagePool *pool);

#endif
