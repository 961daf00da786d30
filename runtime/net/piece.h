/* Bytes that go from memory of the sender's choice to memory of the receiver's, with no buffer between. The
 * receiver offers the place beforehand, by telling the sender its piece's address, so pieces need no window.
 */
#ifndef WHIM_NET_PIECE_H
#define WHIM_NET_PIECE_H

#include "net/packet.h"
#include "net/port.h"

typedef struct Piece {
    void *bytes;
    size_t size;
    Port *port;
    void (*done)(struct Piece *piece); /* runs inside a call to the port, so it may not use it */
    struct [[gnu::packed, gnu::may_alias]] PieceHeader {
        PacketHeader packet;
        struct Piece *landing;
    } header;
} Piece;

/* Whether a piece's bytes may be device memory. The two sides need not agree. */
bool port_reaches_device_memory(const Port *port);

/* `landing` is a piece of the same size that worker `to` expects. */
void piece_send(Piece *piece, int to, Piece *landing);

/* For the port's handler, once the header has shown the job's key. */
void piece_receive(struct Peer *sender, const void *header, void *descriptor);

#endif
