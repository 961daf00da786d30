/* What a port does with the packets that come. Anyone who can reach UCX's sockets can send one, so nothing in
 * a packet is read, and nothing allocated for it, until it has shown the job's key. */
#include "net/peer.h"
#include "net/piece.h"

#include <stdlib.h>
#include <sys/param.h>

/* NULL for a stranger. */
static Peer *sender_of(const Port *port, const void *bytes, size_t size)
{
    const PacketHeader *header = bytes;
    return size >= sizeof *header && header->key == port->network.key ? &port->peers[header->sender] : NULL;
}

static bool is_rendezvous(const ucp_am_recv_param_t *attributes)
{
    return attributes->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV;
}

/* Received bytes are in the sender's cache. Asked for together, they take little longer than one line. */
static void prefetch(const char *data, size_t size)
{
    enum { MOST_PREFETCHED = 2048 };
    for (size_t at = 0; at < size && at < MOST_PREFETCHED; at += CACHE_LINE)
        __builtin_prefetch(data + at);
}

/* In a rendezvous, `data` is not the data. No rank sends a batch or credit that way. */
static Peer *sender_of_data(const Port *port, const void *data, size_t size,
                            const ucp_am_recv_param_t *attributes)
{
    return is_rendezvous(attributes) ? NULL : sender_of(port, data, size);
}

#define HANDLER(name)                                                                      \
    static ucs_status_t name(void *context, [[maybe_unused]] const void *header,           \
                             [[maybe_unused]] size_t header_size, void *data, size_t size, \
                             const ucp_am_recv_param_t *attributes)

HANDLER(receive_batch)
{
    Port *port = context;
    if (sender_of_data(port, data, size, attributes))
        packet_read_batch(data, size, &(Envelope){}, port->pool, port->arrivals);
    return UCS_OK;
}

void port_read_chained(Port *port, Peer *peer, const void *bytes, size_t size)
{
    prefetch(bytes, size);
    if (((const PacketHeader *)bytes)->serial != (uint8_t)peer->chained_read++)
        whim_abort("UCX has reordered packets in shared memory");
    packet_read_batch(bytes, size, &peer->last_read, port->pool, port->arrivals);
}

HANDLER(receive_chained_batch)
{
    Peer *peer = sender_of_data(context, data, size, attributes);
    if (!peer)
        return UCS_OK;
    if (peer->reader) /* for those that were sent before this one */
        lane_read(context, peer->reader);
    port_read_chained(context, peer, data, size);
    return UCS_OK;
}

HANDLER(receive_lane_offer)
{
    Peer *peer = sender_of_data(context, data, size, attributes);
    if (peer)
        lane_note_offer(peer, data, size);
    return UCS_OK;
}

HANDLER(receive_credit)
{
    Peer *peer = sender_of_data(context, data, size, attributes);
    if (!peer)
        return UCS_OK;
    uint64_t credit;
    memcpy(&credit, (const PacketHeader *)data + 1, sizeof credit);
    peer->lent -= credit;
    peer->overdraft = MIN(peer->overdraft, peer->lent - MIN(peer->lent, WINDOW));
    if (peer->lent < REPAYMENT && !peer->listed) /* too little is left to shut the window */
        peer->least_urgent = INT32_MIN;
    return UCS_OK;
}

typedef struct {
    Port *port;
    Message *message;
} Fetch;

static void finish_fetch(Fetch *fetch)
{
    fifo_push(fetch->port->arrivals, fetch->message);
    free(fetch);
}

static void on_fetched(void *request, ucs_status_t status, size_t, void *context)
{
    Fetch *fetch = context;
    port_end_request(fetch->port, request, status, "receive");
    finish_fetch(fetch);
}

static void start_fetch(Port *port, Message *message, void *descriptor)
{
    Fetch *fetch = memory_alloc(sizeof *fetch);
    *fetch = (Fetch){port, message};
    ucp_request_param_t params = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                  .cb.recv_am = on_fetched,
                                  .user_data = fetch};
    if (ucx_under_way(ucp_am_recv_data_nbx(port->ucp, descriptor, message->buffer,
                                           message->envelope.data_size, &params),
                      "receive"))
        port->requests_under_way++;
    else
        finish_fetch(fetch);
}

HANDLER(receive_large)
{
    Port *port = context;
    if (!is_rendezvous(attributes))
        prefetch(data, size);
    if (!sender_of(port, header, header_size))
        return UCS_OK;
    Message *message = packet_read_large(header, port->pool);
    if (is_rendezvous(attributes)) {
        start_fetch(port, message, data);
        return UCS_INPROGRESS;
    }
    memcpy(message->buffer, data, size);
    fifo_push(port->arrivals, message);
    return UCS_OK;
}

HANDLER(receive_piece)
{
    Peer *peer = sender_of(context, header, header_size);
    if (!peer)
        return UCS_OK;
    if (!is_rendezvous(attributes))
        whim_abort("UCX has sent %zu bytes without the rendezvous that was asked for", size);
    piece_receive(peer, header, data);
    return UCS_INPROGRESS;
}

static ucs_status_t drop(void *, const void *, size_t, void *, size_t, const ucp_am_recv_param_t *)
{
    return UCS_OK;
}

static void set_handler(Port *port, unsigned id, ucp_am_recv_callback_t receive)
{
    ucp_am_handler_param_t params = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB |
                      UCP_AM_HANDLER_PARAM_FIELD_ARG | UCP_AM_HANDLER_PARAM_FIELD_FLAGS,
        .id = id,
        .cb = receive,
        .arg = port,
        .flags = UCP_AM_FLAG_WHOLE_MSG,
    };
    ucx_require(ucp_worker_set_am_recv_handler(port->ucp, &params), "set a handler");
}

void port_set_handlers(Port *port)
{
    /* UCX reads beyond its table when a stranger names a handler that was never set. */
    for (unsigned id = UINT16_MAX; id >= HANDLER_COUNT && !port->network.shared_memory_only; id--)
        set_handler(port, id, drop);
    set_handler(port, HANDLER_BATCH, receive_batch);
    set_handler(port, HANDLER_CHAINED_BATCH, receive_chained_batch);
    set_handler(port, HANDLER_LARGE, receive_large);
    set_handler(port, HANDLER_CREDIT, receive_credit);
    set_handler(port, HANDLER_PIECE, receive_piece);
    set_handler(port, HANDLER_LANE_OFFER, receive_lane_offer);
}

bool port_progress(Port *port, MessagePool *pool, Fifo *arrivals)
{
    port->pool = pool;
    port->arrivals = arrivals;
    bool moved = port->early_arrivals.first;
    for (Message *message; (message = fifo_pop(&port->early_arrivals));)
        fifo_push(arrivals, message);
    if (port->lanes_sleep)
        lanes_end_sleep(port);
    moved |= ucp_worker_progress(port->ucp) != 0;
    for (int lane = 0; lane < port->lane_count; lane++)
        moved |= lane_read(port, &port->lanes[lane]);
    if (port->listed) /* credit and completed sends let more go */
        port_flush(port);
    return moved;
}
