/* A lane carries one worker's chained batches to another on its host, through memory that UCX shares between
 * them. That spares a message UCX's protocols and its queue's contended head, about a third of its time.
 *
 * A receiver offers lanes to the first few workers that send it much. Whatever finds the lane full, or its
 * reader asleep, goes as an active message, so that only UCX ever waits or wakes. The batches' serial numbers
 * restore their order. */
#ifndef WHIM_NET_LANE_H
#define WHIM_NET_LANE_H

#include "net/packet.h"
#include "net/port.h"
#include "net/ucx.h"

/* A lane takes 64 KiB, and a look in each poll. */
enum { MOST_LANES = 8, MESSAGES_BEFORE_A_LANE = 128 };

typedef struct Lane Lane;
typedef struct Peer Peer;

typedef struct {
    Lane *lane;
    ucp_rkey_h key;
    struct LaneOffer *offer; /* until it is taken up */
    uint32_t sent, known_taken;
    bool wake_owed;
} LaneWriter;

typedef struct {
    Lane *lane;
    ucp_mem_h memory;
    Peer *peer;
} LaneReader;

/* The receiver's side. Returns the offer to send to that peer, or NULL if there is to be no lane. */
Packet *lane_offer(Port *port, Peer *peer);
/* Delivers the batches that are next in the peer's order. Returns whether there were any. */
bool lane_read(Port *port, const LaneReader *reader);
/* Writers then turn to UCX, until lanes_end_sleep. Returns false if a batch has come. */
bool lanes_begin_sleep(Port *port);
void lanes_end_sleep(Port *port);
void lanes_close(Port *port);

/* The sender's side. This one only keeps the offer, since the job may be ending. */
void lane_note_offer(Peer *peer, const void *bytes, size_t size);
/* Copies the batch, with any loan. Returns false if UCX must carry it. */
bool lane_write(Peer *peer, const Packet *batch);
/* Must follow a write. Returns whether the reader may have fallen asleep without seeing it. */
bool lane_settle(LaneWriter *writer);
void lane_leave(LaneWriter *writer);

#endif
