#include "net/packet.h"

#include <stdlib.h>

enum { POOL_LIMIT = 64 };

void packet_free(PacketPool *pool, Packet *packet)
{
    if (packet->buffer)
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
    *pool = (PacketPool){};
}

unsigned char *packet_write_envelope(unsigned char *cursor, Envelope *previous, const Envelope *envelope)
{
    unsigned char *changed = cursor++;
    *changed = 0;
    for (size_t word = 0; word < ENVELOPE_WORDS; word++) {
        size_t at = word * sizeof(uint64_t);
        bool differs =
            memcmp((const char *)previous + at, (const char *)envelope + at, sizeof(uint64_t)) != 0;
        memcpy(cursor, (const char *)envelope + at, sizeof(uint64_t));
        cursor += differs * sizeof(uint64_t);
        *changed |= differs << word;
    }
    *previous = *envelope;
    return cursor;
}

static const unsigned char *read_envelope(const unsigned char *cursor, Envelope *previous)
{
    for (unsigned changed = *cursor++; changed; changed &= changed - 1, cursor += sizeof(uint64_t))
        memcpy((char *)previous + __builtin_ctz(changed) * sizeof(uint64_t), cursor, sizeof(uint64_t));
    return cursor;
}

void packet_read_batch(const void *bytes, size_t size, Envelope *previous, MessagePool *pool, Fifo *arrivals)
{
    int sender = ((const PacketHeader *)bytes)->sender;
    const unsigned char *cursor = bytes, *end = cursor + size;
    for (cursor += sizeof(PacketHeader); cursor < end; cursor += previous->args_size + previous->data_size) {
        cursor = read_envelope(cursor, previous);
        Message *message = message_create(pool, previous, cursor, cursor + previous->args_size);
        message->creditor = sender;
        fifo_push(arrivals, message);
    }
}

Packet *packet_create_large(PacketPool *pool, PacketHeader header, const Envelope *envelope, const void *args,
                            void *buffer)
{
    size_t room = sizeof *envelope + envelope->args_size;
    Packet *packet = packet_create(pool, header, room);
    packet_write_bytes(packet_write_bytes(packet->bytes + packet->size, envelope, sizeof *envelope), args,
                       envelope->args_size);
    packet->size += room;
    packet->weight = envelope_weight(envelope);
    packet->buffer = buffer;
    packet->buffer_size = envelope->data_size;
    return packet;
}

Message *packet_read_large(const void *bytes, MessagePool *pool)
{
    const char *cursor = (const char *)bytes + sizeof(PacketHeader);
    Envelope envelope;
    memcpy(&envelope, cursor, sizeof envelope);
    Message *message =
        message_adopt(pool, &envelope, cursor + sizeof envelope, whim_buffer_alloc(envelope.data_size));
    message->creditor = ((const PacketHeader *)bytes)->sender;
    return message;
}
