/* A port's state, which the files of this folder share. */
#ifndef WHIM_NET_PEER_H
#define WHIM_NET_PEER_H

#include "net/lane.h"

#include <stdatomic.h>

/* A chained batch takes its first envelope's `previous` from the chained batch before it, so these must
 * arrive in order. Any other starts from zeroes. */
typedef enum {
    HANDLER_BATCH,
    HANDLER_CHAINED_BATCH,
    HANDLER_LARGE,
    HANDLER_CREDIT,
    HANDLER_PIECE,
    HANDLER_LANE_OFFER,
    HANDLER_COUNT
} Handler;

enum { WINDOW = 1 << 20, REPAYMENT = WINDOW / 4 };

/* Only the port's thread writes. Others read it for reports, which need no ordering. */
typedef struct {
    _Atomic uint64_t messages, bytes;
} Tally;

static inline uint64_t tally_read(const _Atomic uint64_t *count)
{
    return atomic_load_explicit(count, memory_order_relaxed);
}

static inline void tally_add(Tally *tally, const Envelope *envelope)
{
    uint64_t bytes = envelope->args_size + envelope->data_size;
    atomic_store_explicit(&tally->messages, tally_read(&tally->messages) + 1, memory_order_relaxed);
    atomic_store_explicit(&tally->bytes, tally_read(&tally->bytes) + bytes, memory_order_relaxed);
}

struct Peer {
    Port *port;
    ucp_ep_h endpoint;              /* made on first use */
    Packet *batch;                  /* still open for more messages */
    Packet *waiting, *last_waiting; /* closed, and not yet given to UCX */
    uint64_t backlog;               /* of those that wait */
    uint64_t overdraft;             /* the same for those sent past a full window, until they are repaid */
    uint64_t lent;                  /* weight sent and not repaid */
    uint64_t owed;                  /* weight run here and not repaid */
    Tally sent, received;
    Envelope last_written, last_read;
    uint32_t chained_written, chained_read;
    LaneWriter writer;
    LaneReader *reader;
    int32_t least_urgent; /* the highest priority that may still fill the window */
    int urgent_packets;   /* those not yet given to UCX that hold a more urgent message */
    bool listed;
    bool had_company; /* the last message was not the first since a flush */
    int batches_under_way;
    struct Peer *next_listed;
};

struct Port {
    ucp_worker_h ucp;
    Network network;
    PacketHeader header;
    Blob own_address;
    Peer *peers;  /* by number */
    Peer *listed; /* those with packets that UCX does not have yet */
    size_t requests_under_way;
    int lane_count;
    bool lanes_sleep;
    LaneReader lanes[MOST_LANES];
    PacketPool packets;
    ucp_datatype_t loan_datatype;
    Fifo early_arrivals; /* came during a loan */
    /* For UCX's callbacks, which run only inside port_progress and loan_end. */
    MessagePool *pool;
    Fifo *arrivals;
};

void port_set_handlers(Port *port);
void port_read_chained(Port *port, Peer *peer, const void *bytes, size_t size);

static inline void port_end_request(Port *port, void *request, ucs_status_t status, const char *action)
{
    ucx_require_transfer(status, action);
    ucp_request_free(request);
    port->requests_under_way--;
}

#endif
