#include "net/port.h"

#include "core/layout.h"
#include "net/packet.h"
#include "net/ucx.h"

#include <stdlib.h>
#include <string.h>

enum { HANDLER_BATCH, HANDLER_LARGE };
enum { WINDOW = 1 << 20, REPAYMENT = WINDOW / 4 };

/* UCX cannot signal that a full shared-memory queue has room again, so a worker with transfers under way
 * only naps. */
#define BLOCKED_NAP (50 * MICROSECOND)
#define TRANSFER_NAP MILLISECOND
/* Over shared memory UCX wakes a worker with a datagram, which fills the sender's socket until that worker
 * next prepares to sleep. Once a few hundred do, UCX drops the next one, and no later message repeats it. */
#define LONGEST_SLEEP (20 * MILLISECOND)

typedef struct Peer {
    Port *port;
    ucp_ep_h endpoint;              /* made on first use */
    Packet *batch;                  /* still open for more messages */
    Packet *waiting, *last_waiting; /* closed, and held back by the window */
    uint64_t lent;                  /* weight sent and not repaid */
    uint64_t owed;                  /* weight run here and not repaid */
    PeerCounts counts;
    int batches_under_way;
    bool listed;
    struct Peer *next_listed;
} Peer;

struct Port {
    ucp_worker_h ucp;
    int number;
    Blob own_address;
    Blob *const *addresses;
    Peer *peers;  /* by number */
    Peer *listed; /* those with packets that UCX does not have yet */
    size_t requests_under_way;
    PacketPool packets;
    /* For UCX's callbacks, which run only inside port_progress. */
    MessagePool *pool;
    Fifo *arrivals;
};

/* Receiving */

typedef struct {
    Port *port;
    Message *message;
} Fetch;

static ucs_status_t receive_batch(void *context, WHIM_UNUSED const void *header,
                                  WHIM_UNUSED size_t header_size, void *bytes, size_t size,
                                  WHIM_UNUSED const ucp_am_recv_param_t *attributes)
{
    Port *port = context;
    PacketHeader packet = packet_read_header(bytes);
    port->peers[packet.sender].lent -= packet.credit;
    packet_read_batch(bytes, size, port->pool, port->arrivals);
    return UCS_OK;
}

static void end_request(Port *port, void *request, ucs_status_t status, const char *action)
{
    ucx_require(status, action);
    ucp_request_free(request);
    port->requests_under_way--;
}

static void finish_fetch(Fetch *fetch)
{
    fifo_push(fetch->port->arrivals, fetch->message);
    free(fetch);
}

static void on_fetched(void *request, ucs_status_t status, WHIM_UNUSED size_t size, void *context)
{
    Fetch *fetch = context;
    end_request(fetch->port, request, status, "receive");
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

static ucs_status_t receive_large(void *context, const void *header, WHIM_UNUSED size_t header_size,
                                  void *data, size_t size, const ucp_am_recv_param_t *attributes)
{
    Port *port = context;
    Message *message = packet_read_large(header, port->pool);
    if (attributes->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) {
        start_fetch(port, message, data);
        return UCS_INPROGRESS;
    }
    memcpy(message->buffer, data, size);
    fifo_push(port->arrivals, message);
    return UCS_OK;
}

bool port_progress(Port *port, MessagePool *pool, Fifo *arrivals)
{
    port->pool = pool;
    port->arrivals = arrivals;
    bool moved = ucp_worker_progress(port->ucp) != 0;
    port_flush(port); /* credit and completed sends let more go */
    return moved;
}

Nanoseconds port_arm(Port *port)
{
    ucs_status_t status = ucp_worker_arm(port->ucp);
    if (status == UCS_ERR_BUSY)
        return port->requests_under_way ? BLOCKED_NAP : 0;
    ucx_require(status, "prepare to sleep");
    return port->requests_under_way ? TRANSFER_NAP : LONGEST_SLEEP;
}

/* Sending */

static ucp_ep_h endpoint_of(Port *port, Peer *peer)
{
    if (!peer->endpoint) {
        Place place = place_numbered((int)(peer - port->peers));
        ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                  .address = port->addresses[place.worker][place.rank].bytes};
        ucx_require(ucp_ep_create(port->ucp, &params, &peer->endpoint), "reach another rank");
        peer->port = port;
    }
    return peer->endpoint;
}

static void on_sent(void *request, ucs_status_t status, void *context)
{
    Packet *packet = context;
    Peer *peer = packet->peer;
    end_request(peer->port, request, status, "send");
    peer->batches_under_way -= !packet->buffer;
    packet_free(&peer->port->packets, packet);
}

static void transmit(Port *port, Peer *peer, Packet *packet)
{
    packet->peer = peer;
    peer->lent += packet->weight;
    ucp_ep_h endpoint = endpoint_of(port, peer);
    ucp_request_param_t params = {
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_FLAGS,
        .cb.send = on_sent,
        .user_data = packet,
        .flags = packet->buffer ? 0 : UCP_AM_SEND_FLAG_EAGER,
    };
    void *request = packet->buffer ? ucp_am_send_nbx(endpoint, HANDLER_LARGE, packet->bytes, packet->size,
                                                     packet->buffer, packet->buffer_size, &params)
                                   : ucp_am_send_nbx(endpoint, HANDLER_BATCH, NULL, 0, packet->bytes,
                                                     packet->size, &params);
    if (ucx_under_way(request, "send")) {
        port->requests_under_way++;
        peer->batches_under_way += !packet->buffer;
    } else {
        packet_free(&port->packets, packet);
    }
}

/* A packet of any size may go while the window is not full. */
static void transmit_waiting(Port *port, Peer *peer)
{
    while (peer->waiting && peer->lent < WINDOW) {
        Packet *packet = peer->waiting;
        peer->waiting = packet->next;
        transmit(port, peer, packet);
    }
}

static void submit(Port *port, Peer *peer, Packet *packet)
{
    *(peer->waiting ? &peer->last_waiting->next : &peer->waiting) = packet;
    peer->last_waiting = packet;
    transmit_waiting(port, peer);
}

static void close_batch(Port *port, Peer *peer)
{
    submit(port, peer, peer->batch);
    peer->batch = NULL;
}

void port_send(Port *port, int to, const Message *message)
{
    Peer *peer = &port->peers[to];
    PacketHeader header = {.sender = port->number};
    if (message_is_work(message))
        peer->counts.sent++;
    if (packet_needs_own(message)) {
        /* Left open, the batch would wait for as long as large messages keep the window full. */
        if (peer->batch)
            close_batch(port, peer);
        Packet *packet = packet_create(&port->packets, header, message);
        packet_append(packet, message);
        submit(port, peer, packet);
    } else {
        if (peer->batch && !packet_has_room(peer->batch, message))
            close_batch(port, peer);
        if (!peer->batch)
            peer->batch = packet_create(&port->packets, header, message);
        packet_append(peer->batch, message);
    }
    if (!peer->listed) {
        peer->listed = true;
        peer->next_listed = port->listed;
        port->listed = peer;
    }
}

void port_flush(Port *port)
{
    for (Peer **link = &port->listed, *peer; (peer = *link);) {
        transmit_waiting(port, peer);
        /* A batch that would only queue behind others stays open and keeps filling. */
        if (peer->batch && !peer->waiting && !peer->batches_under_way)
            close_batch(port, peer);
        peer->listed = peer->batch || peer->waiting;
        if (peer->listed)
            link = &peer->next_listed;
        else
            *link = peer->next_listed;
    }
}

void port_repay(Port *port, Message *message)
{
    Peer *peer = &port->peers[message->creditor];
    message->creditor = NO_CREDITOR;
    if (message_is_work(message))
        peer->counts.received++;
    peer->owed += message_weight(message);
    if (peer->owed >= REPAYMENT) {
        transmit(port, peer, packet_create(&port->packets, (PacketHeader){peer->owed, port->number}, NULL));
        peer->owed = 0;
    }
}

void port_add_counts(const Port *port, int rank, PeerCounts *sum)
{
    for (Place place = {rank, 0}; place.worker < layout.worker_count; place.worker++) {
        const PeerCounts *counts = &port->peers[place_number(place)].counts;
        sum->sent += counts->sent;
        sum->received += counts->received;
    }
}

const char *port_ucx_version(void)
{
    return ucp_get_version_string();
}

/* Opening and closing */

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

Port *port_open(struct ucp_context *context, int number, Blob *const *addresses)
{
    Port *port = memory_zeroed_aligned(sizeof *port, CACHE_LINE);
    port->number = number;
    port->addresses = addresses;
    port->peers = memory_zeroed((size_t)job_worker_count(), sizeof *port->peers);
    ucp_worker_params_t params = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                  .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucx_require(ucp_worker_create(context, &params, &port->ucp), "create a worker");
    set_handler(port, HANDLER_BATCH, receive_batch);
    set_handler(port, HANDLER_LARGE, receive_large);
    ucp_address_t *address;
    ucx_require(ucp_worker_get_address(port->ucp, &address, &port->own_address.size), "give its address");
    port->own_address.bytes = address;
    return port;
}

Blob port_address(const Port *port)
{
    return port->own_address;
}

int port_descriptor(const Port *port)
{
    int fd;
    ucx_require(ucp_worker_get_efd(port->ucp, &fd), "give a descriptor to sleep on");
    return fd;
}

bool port_is_busy(const Port *port)
{
    return port->requests_under_way || port->listed;
}

static void on_shutdown_step(void *request, ucs_status_t status, void *port)
{
    end_request(port, request, status, "shut down");
}

static ucp_request_param_t shutdown_params(Port *port)
{
    return (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                 .cb.send = on_shutdown_step,
                                 .user_data = port};
}

void port_drain(Port *port)
{
    ucp_request_param_t params = shutdown_params(port);
    port_flush(port);
    port->requests_under_way += ucx_under_way(ucp_worker_flush_nbx(port->ucp, &params), "shut down");
}

void port_disconnect(Port *port)
{
    ucp_request_param_t params = shutdown_params(port);
    for (Peer *peer = port->peers; peer < port->peers + job_worker_count(); peer++)
        if (peer->endpoint)
            port->requests_under_way += ucx_under_way(ucp_ep_close_nbx(peer->endpoint, &params), "shut down");
}

void port_close(Port *port)
{
    ucp_worker_release_address(port->ucp, port->own_address.bytes);
    ucp_worker_destroy(port->ucp);
    packet_pool_clear(&port->packets);
    free(port->peers);
    free(port);
}
