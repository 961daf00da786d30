/* Bytes that go from memory of the sender's choice to memory of the receiver's, with no buffer between. The
 * receiver offers the place beforehand, so pieces need no window. Each side counts as work until its `done`
 * has run, with the piece as its argument, on the same worker and between methods. */
#ifndef WHIM_NET_PIECE_H
#define WHIM_NET_PIECE_H

#include "net/packet.h"
#include "net/port.h"

typedef struct Piece {
    void *bytes;
    size_t size;
    /* The rest is set by the calls below. */
    struct Worker *worker;
    void (*done)(void *piece);
    struct [[gnu::packed, gnu::may_alias]] PieceHeader {
        PacketHeader packet;
        struct Piece *landing;
    } header;
} Piece;

/* Whether a piece's bytes may be device memory. The two sides need not agree. */
bool port_reaches_device_memory(const Port *port);

/* The caller then tells the sender the piece's address. */
void piece_expect(Piece *piece, void (*done)(void *piece));
/* `landing` is a piece of the same size that worker `to` expects. */
void piece_send(Piece *piece, int to, Piece *landing, void (*done)(void *piece));

/* For the port's handler, once the header has shown the job's key. */
void piece_receive(struct Peer *sender, const void *header, void *descriptor);

#endif
