#include "net/lane.h"

#include "net/loan.h"

#include <stdlib.h>

enum { SLOTS = 8 };

/* A short batch shares a cache line with its stamp, and so costs the reader one miss. */
typedef struct {
    alignas(CACHE_LINE) _Atomic uint32_t stamp; /* how many batches the lane had carried, with this one */
    uint32_t serial, size;
    unsigned char bytes[BATCH_CAPACITY];
} Slot;

/* No wake-up is lost: the writer stamps a slot and then modifies `asleep`, and the reader sets that and then
 * looks at the slot. Whichever comes second sees what the first did. */
struct Lane {
    alignas(CACHE_LINE) atomic_uint asleep;
    alignas(CACHE_LINE) _Atomic uint32_t taken;
    Slot slots[SLOTS];
};

typedef struct [[gnu::packed, gnu::may_alias]] LaneOffer {
    PacketHeader header;
    uint64_t address;
    unsigned char key[];
} LaneOffer;

static Lane *allocate_lane(ucp_context_h context, ucp_mem_h *memory)
{
    ucp_mem_map_params_t params = {.field_mask =
                                       UCP_MEM_MAP_PARAM_FIELD_LENGTH | UCP_MEM_MAP_PARAM_FIELD_FLAGS,
                                   .length = sizeof(Lane),
                                   .flags = UCP_MEM_MAP_ALLOCATE};
    if (ucp_mem_map(context, &params, memory) != UCS_OK)
        return nullptr;
    ucp_mem_attr_t attributes = {.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS};
    ucx_require(ucp_mem_query(*memory, &attributes), "find its shared memory");
    return memset(attributes.address, 0, sizeof(Lane));
}

Packet *lane_offer(Port *port, Peer *peer)
{
    if (!port->network.shared_memory_only || port->lane_count == MOST_LANES)
        return nullptr;
    LaneReader *reader = &port->lanes[port->lane_count];
    reader->lane = allocate_lane(port->network.context, &reader->memory);
    if (!reader->lane)
        return nullptr;
    reader->peer = peer;
    peer->reader = reader;
    port->lane_count++;

    void *key;
    size_t key_size;
    ucx_require(ucp_rkey_pack(port->network.context, reader->memory, &key, &key_size), "share its memory");
    Packet *packet = packet_create(&port->packets, port->header, sizeof(LaneOffer) + key_size);
    LaneOffer *offer = (LaneOffer *)packet->bytes;
    offer->address = (uintptr_t)reader->lane;
    memcpy(offer->key, key, key_size);
    ucp_rkey_buffer_release(key);
    packet->size = sizeof *offer + key_size;
    packet->handler = HANDLER_LANE_OFFER;
    return packet;
}

/* NULL if it is still to be written. */
static const Slot *next_slot(Lane *lane)
{
    uint32_t taken = atomic_load_explicit(&lane->taken, memory_order_relaxed);
    Slot *slot = &lane->slots[taken % SLOTS];
    return atomic_load_explicit(&slot->stamp, memory_order_acquire) == taken + 1 ? slot : nullptr;
}

/* Stops after a lane's worth, which is all that can precede a batch in UCX's queue. */
bool lane_read(Port *port, const LaneReader *reader)
{
    Lane *lane = reader->lane;
    int count = 0;
    for (const Slot *slot; count < SLOTS && (slot = next_slot(lane)); count++) {
        if (slot->serial != reader->peer->chained_read)
            break;
        port_read_chained(port, reader->peer, slot->bytes, slot->size);
        atomic_store_explicit(&lane->taken, atomic_load_explicit(&slot->stamp, memory_order_relaxed),
                              memory_order_release);
    }
    return count > 0;
}

bool lanes_begin_sleep(Port *port)
{
    port->lanes_sleep = true;
    for (const LaneReader *reader = port->lanes; reader < port->lanes + port->lane_count; reader++) {
        atomic_exchange_explicit(&reader->lane->asleep, true, memory_order_acquire);
        if (next_slot(reader->lane))
            return false;
    }
    return true;
}

void lanes_end_sleep(Port *port)
{
    port->lanes_sleep = false;
    for (const LaneReader *reader = port->lanes; reader < port->lanes + port->lane_count; reader++)
        atomic_exchange_explicit(&reader->lane->asleep, false, memory_order_relaxed);
}

void lanes_close(Port *port)
{
    for (const LaneReader *reader = port->lanes; reader < port->lanes + port->lane_count; reader++)
        ucx_require(ucp_mem_unmap(port->network.context, reader->memory), "free shared memory");
}

void lane_note_offer(Peer *peer, const void *bytes, size_t size)
{
    peer->writer.offer = memcpy(memory_alloc(size), bytes, size);
}

/* Where shared memory is short, UCX may have allocated some that cannot be mapped. The lane then stays
 * unused. */
static NEVER_INLINE void take_up_offer(LaneWriter *writer, ucp_ep_h endpoint)
{
    void *lane;
    if (ucp_ep_rkey_unpack(endpoint, writer->offer->key, &writer->key) != UCS_OK)
        writer->key = nullptr;
    else if (ucp_rkey_ptr(writer->key, writer->offer->address, &lane) == UCS_OK)
        writer->lane = lane;
    free(writer->offer);
    writer->offer = nullptr;
}

static uint32_t count_unread(LaneWriter *writer)
{
    writer->known_taken = atomic_load_explicit(&writer->lane->taken, memory_order_acquire);
    return writer->sent - writer->known_taken;
}

bool lane_write(Peer *peer, const Packet *batch)
{
    LaneWriter *writer = &peer->writer;
    if (writer->offer)
        take_up_offer(writer, peer->endpoint);
    if (!writer->lane || batch->size > BATCH_CAPACITY ||
        atomic_load_explicit(&writer->lane->asleep, memory_order_relaxed) ||
        (writer->sent - writer->known_taken == SLOTS && count_unread(writer) == SLOTS))
        return false;
    Slot *slot = &writer->lane->slots[writer->sent++ % SLOTS];
    size_t own = batch->loan ? batch->loan->start : batch->size;
    if (batch->loan)
        memcpy(slot->bytes + own, batch->loan->data, batch->size - own);
    memory_copy_small(slot->bytes, batch->bytes, own);
    slot->serial = batch->serial;
    slot->size = (uint32_t)batch->size;
    atomic_store_explicit(&slot->stamp, writer->sent, memory_order_release);
    writer->wake_owed = true;
    return true;
}

bool lane_settle(LaneWriter *writer)
{
    writer->wake_owed = false;
    if (writer->sent - writer->known_taken > SLOTS / 2) /* now, while no message waits for it */
        count_unread(writer);
    return atomic_fetch_or_explicit(&writer->lane->asleep, 0, memory_order_release);
}

void lane_leave(LaneWriter *writer)
{
    if (writer->key)
        ucp_rkey_destroy(writer->key);
    writer->lane = nullptr;
}
