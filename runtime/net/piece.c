#include "net/piece.h"

#include "net/peer.h"

bool port_reaches_device_memory(const Port *port)
{
    ucp_context_attr_t attributes = {.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES};
    ucx_require(ucp_context_query(port->network.context, &attributes), "say which memory it reaches");
    return attributes.memory_types & UCS_BIT(UCS_MEMORY_TYPE_CUDA);
}

static void on_sent(void *request, ucs_status_t status, void *context)
{
    Piece *piece = context;
    port_end_request(piece->port, request, status, "send");
    piece->done(piece);
}

static void on_received(void *request, ucs_status_t status, size_t, void *context)
{
    Piece *piece = context;
    port_end_request(piece->port, request, status, "receive");
    piece->done(piece);
}

static void follow(Piece *piece, ucs_status_ptr_t request, const char *action, Tally *tally)
{
    atomic_store_explicit(&tally->bytes, tally_read(&tally->bytes) + piece->size, memory_order_relaxed);
    if (ucx_under_way(request, action))
        piece->port->requests_under_way++;
    else
        piece->done(piece);
}

void piece_send(Piece *piece, int to, Piece *landing)
{
    Port *port = piece->port;
    Peer *peer = &port->peers[to];
    if (!peer->endpoint)
        port_connect(port, to);
    piece->header = (struct PieceHeader){port->header, landing};
    /* Only a rendezvous lets UCX write to the receiver's memory itself. */
    ucp_request_param_t params = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA |
                                                  UCP_OP_ATTR_FIELD_FLAGS,
                                  .flags = UCP_AM_SEND_FLAG_RNDV,
                                  .cb.send = on_sent,
                                  .user_data = piece};
    follow(piece,
           ucp_am_send_nbx(peer->endpoint, HANDLER_PIECE, &piece->header, sizeof piece->header, piece->bytes,
                           piece->size, &params),
           "send", &peer->sent);
}

void piece_receive(Peer *sender, const void *header, void *descriptor)
{
    Piece *piece = ((const struct PieceHeader *)header)->landing;
    ucp_request_param_t params = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                  .cb.recv_am = on_received,
                                  .user_data = piece};
    follow(piece, ucp_am_recv_data_nbx(piece->port->ucp, descriptor, piece->bytes, piece->size, &params),
           "receive", &sender->received);
}
