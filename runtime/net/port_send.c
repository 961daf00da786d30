/* A message's way out: into a batch or a packet of its own, through the window, and to UCX. */
#include "base/buffer.h"
#include "base/layout.h"
#include "net/loan.h"

constexpr size_t LARGEST_BATCHED_DATA = 4096;
/* A packet costs little in shared memory, so the receiver gets the first messages of a long run while the
 * rest are being written. */
constexpr int SHARED_BATCH_MESSAGES = 32;

NEVER_INLINE void port_connect(Port *port, int to)
{
    Place place = place_numbered(to);
    ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                              .address = port->network.addresses[to]};
    ucs_status_t status = ucp_ep_create(port->ucp, &params, &port->peers[to].endpoint);
    ucx_yield_blame(status);
    if (status != UCS_OK)
        whim_abort("UCX cannot reach rank %d: %s; %s", place.rank, ucs_status_string(status),
                   port->network.advice);
    port->peers[to].port = port;
}

static void retire(Port *port, Packet *packet)
{
    if (packet->loan)
        packet->loan->over = true;
    packet_free(&port->packets, packet);
}

static void on_sent(void *request, ucs_status_t status, void *context)
{
    Packet *packet = context;
    Peer *peer = packet->peer;
    port_end_request(peer->port, request, status, "send");
    peer->batches_under_way -= !packet->buffer_size;
    retire(peer->port, packet);
}

static void *start_send(const Port *port, ucp_ep_h endpoint, Packet *packet)
{
    ucp_request_param_t params; /* UCX reads only the fields that the mask names */
    params.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_FLAGS;
    params.cb.send = on_sent;
    params.user_data = packet;
    params.flags = packet->buffer_size ? 0 : UCP_AM_SEND_FLAG_EAGER;
    const void *data = packet_data(packet);
    size_t count = packet_data_size(packet);
    if (packet->loan) {
        params.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
        params.datatype = port->loan_datatype;
        data = packet;
        count = 1;
    }
    if (packet->buffer_size)
        return ucp_am_send_nbx(endpoint, HANDLER_LARGE, packet->bytes, packet->size, data, count, &params);
    return ucp_am_send_nbx(endpoint, packet->handler, NULL, 0, data, count, &params);
}

static void transmit(Port *port, Peer *peer, Packet *packet)
{
    packet->peer = peer;
    peer->lent += packet->weight;
    if (!peer->endpoint)
        port_connect(port, (int)(peer - port->peers));
    bool took_lane = packet->handler == HANDLER_CHAINED_BATCH && lane_write(peer, packet);
    if (!took_lane && ucx_under_way(start_send(port, peer->endpoint, packet), "send")) {
        port->requests_under_way++;
        peer->batches_under_way += !packet->buffer_size;
    } else {
        retire(port, packet);
    }
}

/* A packet of any size may go while the window is not full. UCX promises no order among its sends, but one
 * that is complete is in the receiver's only queue. */
static bool may_go(const Peer *peer, const Packet *packet)
{
    return (peer->lent < WINDOW || peer->urgent_packets) &&
           !(packet->handler == HANDLER_CHAINED_BATCH && peer->batches_under_way);
}

static uint64_t backlog_of(const Packet *packet)
{
    return packet->weight < HEAVIEST_BACKLOG ? packet->weight : HEAVIEST_BACKLOG;
}

static uint64_t backlog_with(const Peer *peer)
{
    return peer->backlog + peer->overdraft;
}

static void let_go(Port *port, Peer *peer, Packet *packet)
{
    if (peer->lent >= WINDOW)
        peer->overdraft += backlog_of(packet);
    peer->urgent_packets -= packet->is_urgent;
    transmit(port, peer, packet);
}

static void transmit_waiting(Port *port, Peer *peer)
{
    while (peer->waiting && may_go(peer, peer->waiting)) {
        Packet *packet = peer->waiting;
        peer->waiting = packet->next;
        peer->backlog -= backlog_of(packet);
        let_go(port, peer, packet);
    }
}

static void submit(Port *port, Peer *peer, Packet *packet)
{
    if (!peer->waiting && may_go(peer, packet)) {
        let_go(port, peer, packet);
        return;
    }
    packet->next = NULL;
    *(peer->waiting ? &peer->last_waiting->next : &peer->waiting) = packet;
    peer->last_waiting = packet;
    peer->backlog += backlog_of(packet);
}

static void open_batch(Port *port, Peer *peer, const Envelope *first)
{
    peer->batch = packet_create(&port->packets, port->header, packet_room_needed(first));
    if (port->network.shared_memory_only) {
        peer->batch->handler = HANDLER_CHAINED_BATCH;
        peer->batch->serial = peer->chained_written++;
        ((PacketHeader *)peer->batch->bytes)->serial = (uint8_t)peer->batch->serial;
    } else {
        peer->last_written = (Envelope){};
    }
}

static void close_batch(Port *port, Peer *peer)
{
    submit(port, peer, peer->batch);
    peer->batch = NULL;
}

/* A batch that would only queue behind others stays open and keeps filling. */
static void offer_batch(Port *port, Peer *peer)
{
    if (!peer->waiting && !peer->batches_under_way)
        close_batch(port, peer);
}

/* For a message in a packet that UCX does not have yet. */
static void note_priority(Peer *peer, Packet *packet, int32_t priority)
{
    if (priority >= peer->least_urgent) {
        peer->least_urgent = priority;
    } else if (!packet->is_urgent) {
        packet->is_urgent = true;
        peer->urgent_packets++;
    }
}

static uint64_t note_sent(Port *port, Peer *peer, const Envelope *envelope)
{
    tally_add(&peer->sent, envelope);
    peer->had_company = peer->listed;
    if (!peer->listed) {
        peer->listed = true;
        peer->next_listed = port->listed;
        port->listed = peer;
    }
    return backlog_with(peer);
}

/* Where the last message found no company, the next does not wait for any. */
static bool is_likely_alone(const Peer *peer)
{
    return !peer->listed && !peer->had_company;
}

static void add_to_batch(Port *port, Peer *peer, const Envelope *envelope, const void *args, const void *data)
{
    if (peer->batch && !packet_has_room(peer->batch, envelope))
        close_batch(port, peer);
    if (!peer->batch)
        open_batch(port, peer, envelope);
    packet_append(peer->batch, &peer->last_written, envelope, args, data);
    note_priority(peer, peer->batch, envelope->priority);
}

static NEVER_INLINE void lend_batch(Port *port, Peer *peer, const Envelope *envelope, const void *args,
                                    const void *data)
{
    add_to_batch(port, peer, envelope, args, NULL);
    Packet *packet = peer->batch;
    Loan loan = {.data = data, .start = packet->size - envelope->data_size};
    packet->loan = &loan;
    offer_batch(port, peer);
    loan_end(port, &loan, packet);
}

static uint64_t send_small(Port *port, Peer *peer, const Envelope *envelope, const void *args,
                           const void *data)
{
    bool is_alone = is_likely_alone(peer);
    if (is_alone && envelope->data_size >= SMALLEST_BATCHED_LOAN) {
        lend_batch(port, peer, envelope, args, data);
    } else {
        add_to_batch(port, peer, envelope, args, data);
        if (is_alone ||
            (peer->batch->message_count == SHARED_BATCH_MESSAGES && port->network.shared_memory_only))
            offer_batch(port, peer);
    }
    return note_sent(port, peer, envelope);
}

static NEVER_INLINE uint64_t send_large(Port *port, Peer *peer, const Envelope *envelope, const void *args,
                                        void *buffer)
{
    /* Left open, the batch would wait for as long as large messages keep the window full. */
    if (peer->batch)
        close_batch(port, peer);
    Packet *packet = packet_create_large(&port->packets, port->header, envelope, args, buffer);
    note_priority(peer, packet, envelope->priority);
    submit(port, peer, packet);
    return note_sent(port, peer, envelope);
}

static bool suits_a_loan(const Port *port, const Peer *peer)
{
    return port->network.shared_memory_only && !layout.crowded && !peer->waiting && peer->lent < WINDOW;
}

static NEVER_INLINE uint64_t send_on_loan(Port *port, Peer *peer, const Envelope *envelope, const void *args,
                                          const void *data)
{
    if (peer->batch)
        close_batch(port, peer);
    Loan loan = {.data = data};
    Packet *packet = packet_create_large(&port->packets, port->header, envelope, args, NULL);
    packet->loan = &loan;
    note_priority(peer, packet, envelope->priority);
    note_sent(port, peer, envelope);
    let_go(port, peer, packet);
    loan_end(port, &loan, packet);
    return backlog_with(peer);
}

static bool is_large(const Envelope *envelope)
{
    return envelope->data_size > LARGEST_BATCHED_DATA && envelope->args_size <= LARGEST_HEADER_ARGS;
}

static void *take_buffer(Message *message)
{
    void *buffer = message->buffer;
    message->buffer = NULL;
    return buffer;
}

static Packet *own_packet(Port *port, Message *message)
{
    const Envelope *envelope = &message->envelope;
    if (is_large(envelope))
        return packet_create_large(&port->packets, port->header, envelope, message_args(message),
                                   take_buffer(message));
    Packet *packet = packet_create(&port->packets, port->header, packet_room_needed(envelope));
    packet_append(packet, &(Envelope){}, envelope, message_args(message), message_data(message));
    return packet;
}

/* Flattened, because every call to another process passes through. */
[[gnu::flatten]] uint64_t port_send_work(Port *port, int to, const Envelope *envelope, const void *args,
                                         const void *data, void *buffer)
{
    Peer *peer = &port->peers[to];
    if (!is_large(envelope)) {
        uint64_t backlog = send_small(port, peer, envelope, args, buffer ? buffer : data);
        if (buffer)
            whim_buffer_free(buffer);
        return backlog;
    }
    if (!buffer && suits_a_loan(port, peer))
        return send_on_loan(port, peer, envelope, args, data);
    return send_large(port, peer, envelope, args,
                      buffer ? buffer : buffer_copy_of(data, envelope->data_size));
}

uint64_t port_send(Port *port, int to, Message *message)
{
    if (!message_is_work(message)) {
        transmit(port, &port->peers[to], own_packet(port, message));
        return port_backlog(port, to);
    }
    const void *data = message_data(message);
    return port_send_work(port, to, &message->envelope, message_args(message), data, take_buffer(message));
}

uint64_t port_backlog(const Port *port, int to)
{
    return backlog_with(&port->peers[to]);
}

static void send_credit(Port *port, Peer *peer)
{
    Packet *packet = packet_create(&port->packets, port->header, sizeof peer->owed);
    packet->handler = HANDLER_CREDIT;
    memcpy(packet->bytes + packet->size, &peer->owed, sizeof peer->owed);
    packet->size += sizeof peer->owed;
    peer->owed = 0;
    transmit(port, peer, packet);
}

void port_flush(Port *port)
{
    for (Peer **link = &port->listed, *peer; (peer = *link);) {
        transmit_waiting(port, peer);
        if (peer->batch)
            offer_batch(port, peer);
        if (peer->writer.wake_owed && lane_settle(&peer->writer))
            send_credit(port, peer); /* any active message would wake it */
        peer->listed = peer->batch || peer->waiting;
        if (peer->listed)
            link = &peer->next_listed;
        else
            *link = peer->next_listed;
    }
}

static NEVER_INLINE void offer_lane(Port *port, Peer *peer)
{
    Packet *offer = lane_offer(port, peer);
    if (offer)
        transmit(port, peer, offer);
}

void port_repay(Port *port, Message *message)
{
    Peer *peer = &port->peers[message->creditor];
    message->creditor = NO_CREDITOR;
    if (message_is_work(message)) {
        tally_add(&peer->received, &message->envelope);
        if (tally_read(&peer->received.messages) == MESSAGES_BEFORE_A_LANE)
            offer_lane(port, peer);
    }
    peer->owed += envelope_weight(&message->envelope);
    if (peer->owed >= REPAYMENT)
        send_credit(port, peer);
}
