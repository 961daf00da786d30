#include "net/packet.h"

#include "core/buffer.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH_CAPACITY = 8000, /* fits one segment of UCX's shared memory and TCP transports */
    LARGEST_BATCHED_DATA = 4096,
    LARGEST_HEADER_ARGS = 2048, /* UCX limits an active message's header, where a large message has them */
    POOL_LIMIT = 64,
};

bool packet_needs_own(const Message *message)
{
    return message->envelope.data_size > LARGEST_BATCHED_DATA &&
           message->envelope.args_size <= LARGEST_HEADER_ARGS;
}

static size_t room_needed(const Message *message)
{
    return message_weight(message) - (packet_needs_own(message) ? message->envelope.data_size : 0);
}

static void write_bytes(Packet *packet, const void *bytes, size_t size)
{
    memcpy(packet->bytes + packet->size, bytes, size);
    packet->size += size;
}

Packet *packet_create(PacketPool *pool, PacketHeader header, const Message *first)
{
    size_t needed = sizeof header + (first ? room_needed(first) : 0);
    size_t capacity = needed > BATCH_CAPACITY ? needed : BATCH_CAPACITY;
    Packet *packet = capacity == BATCH_CAPACITY ? pool->packets : NULL;
    if (packet) {
        pool->packets = packet->next;
        pool->count--;
    } else {
        packet = memory_alloc(sizeof *packet + capacity);
    }
    *packet = (Packet){.capacity = capacity};
    write_bytes(packet, &header, sizeof header);
    return packet;
}

void packet_free(PacketPool *pool, Packet *packet)
{
    whim_buffer_free(packet->buffer);
    if (packet->capacity != BATCH_CAPACITY || pool->count == POOL_LIMIT) {
        free(packet);
        return;
    }
    packet->next = pool->packets;
    pool->packets = packet;
    pool->count++;
}

void packet_pool_clear(PacketPool *pool)
{
    for (Packet *packet = pool->packets, *next; packet; packet = next) {
        next = packet->next;
        free(packet);
    }
    *pool = (PacketPool){0};
}

bool packet_has_room(const Packet *packet, const Message *message)
{
    return room_needed(message) <= packet->capacity - packet->size;
}

void packet_append(Packet *packet, const Message *message)
{
    packet->weight += message_weight(message);
    write_bytes(packet, &message->envelope, sizeof message->envelope);
    write_bytes(packet, message_args(message), message->envelope.args_size);
    if (packet_needs_own(message)) {
        packet->buffer = buffer_retain(message->buffer);
        packet->buffer_size = message->envelope.data_size;
    } else if (message->envelope.data_size) {
        write_bytes(packet, message_data(message), message->envelope.data_size);
    }
}

PacketHeader packet_read_header(const void *bytes)
{
    PacketHeader header;
    memcpy(&header, bytes, sizeof header);
    return header;
}

/* Returns where the arguments are. */
static const char *read_envelope(const char *bytes, Envelope *envelope)
{
    memcpy(envelope, bytes, sizeof *envelope);
    return bytes + sizeof *envelope;
}

void packet_read_batch(const void *bytes, size_t size, MessagePool *pool, Fifo *arrivals)
{
    int sender = (int)packet_read_header(bytes).sender;
    for (size_t offset = sizeof(PacketHeader); offset < size;) {
        Envelope envelope;
        const char *args = read_envelope((const char *)bytes + offset, &envelope);
        Message *message = message_create(pool, &envelope, args, args + envelope.args_size);
        message->creditor = sender;
        offset += message_weight(message);
        fifo_push(arrivals, message);
    }
}

Message *packet_read_large(const void *bytes, MessagePool *pool)
{
    Envelope envelope;
    const char *args = read_envelope((const char *)bytes + sizeof(PacketHeader), &envelope);
    Message *message = message_adopt(pool, &envelope, args, whim_buffer_alloc(envelope.data_size));
    message->creditor = (int)packet_read_header(bytes).sender;
    return message;
}
