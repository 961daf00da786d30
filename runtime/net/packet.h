/* What one active message carries between two workers. Small messages lie end to end in a batch. A large
 * one has a packet to itself, and its buffer travels beside it, uncopied. */
#ifndef WHIM_NET_PACKET_H
#define WHIM_NET_PACKET_H

#include "core/queue.h"

typedef struct Packet {
    struct Packet *next;
    struct Peer *peer;
    uint64_t weight; /* of its messages, against the send window */
    void *buffer;    /* of a large message */
    size_t buffer_size;
    size_t size, capacity;
    unsigned char bytes[]; /* a PacketHeader, then for each message its envelope, arguments and data */
} Packet;

typedef struct {
    uint64_t credit; /* weight that the sender has run and gives back */
    int64_t sender;
} PacketHeader;

/* Free packets. A zeroed pool is empty. */
typedef struct {
    Packet *packets;
    size_t count;
} PacketPool;

/* A packet with room for at least `first`, which may be NULL. */
Packet *packet_create(PacketPool *pool, PacketHeader header, const Message *first);
void packet_free(PacketPool *pool, Packet *packet);
void packet_pool_clear(PacketPool *pool);

bool packet_needs_own(const Message *message);
bool packet_has_room(const Packet *packet, const Message *message);
void packet_append(Packet *packet, const Message *message);

/* Received bytes need not be aligned. */
PacketHeader packet_read_header(const void *bytes);
void packet_read_batch(const void *bytes, size_t size, MessagePool *pool, Fifo *arrivals);
/* The message's buffer is still to be filled. */
Message *packet_read_large(const void *bytes, MessagePool *pool);

static inline uint64_t message_weight(const Message *message)
{
    return sizeof(Envelope) + message->envelope.args_size + message->envelope.data_size;
}

#endif
