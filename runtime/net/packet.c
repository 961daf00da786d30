#include "net/packet.h"

#include <stdlib.h>

enum { POOL_LIMIT = 64 };

static unsigned char *write_bytes(unsigned char *cursor, const void *bytes, size_t size)
{
    memory_copy_small(cursor, bytes, size);
    return cursor + size;
}

Packet *packet_create(PacketPool *pool, PacketHeader header, size_t room)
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
    write_bytes(packet->bytes, &header, sizeof header);
    return packet;
}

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

static unsigned char *write_envelope(unsigned char *cursor, Envelope *previous, const Envelope *envelope)
{
    unsigned char *changed = cursor++;
    *changed = 0;
    if (memcmp(previous, envelope, sizeof *envelope) == 0)
        return cursor;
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

void packet_append(Packet *packet, Envelope *previous, const Envelope *envelope, const void *args,
                   const void *data)
{
    unsigned char *cursor = write_envelope(packet->bytes + packet->size, previous, envelope);
    cursor = write_bytes(cursor, args, envelope->args_size);
    cursor = write_bytes(cursor, data, envelope->data_size);
    packet->size = (size_t)(cursor - packet->bytes);
    packet->weight += envelope_weight(envelope);
    packet->message_count++;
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
    write_bytes(write_bytes(packet->bytes + packet->size, envelope, sizeof *envelope), args,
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
