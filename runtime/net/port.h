/* A worker's connection to the workers of other processes: a UCP worker that one thread uses at a time.
 *
 * Flow control: each pair of workers has a window of bytes that have been sent but have not begun to run.
 * What does not fit waits at the sender. Methods never block and credit bypasses the window, so it always
 * opens again, unless the receiver has more urgent work. What would end that work may be among the waiting
 * messages. So a message that is more urgent than earlier ones takes all that wait past the window, where
 * they go on counting as the sender's backlog. */
#ifndef WHIM_NET_PORT_H
#define WHIM_NET_PORT_H

#include "base/clock.h"
#include "base/queue.h"
#include "net/bootstrap.h"

typedef struct Port Port;

/* What the ports of a process have in common. Workers are named by place_number. */
typedef struct {
    struct ucp_context *context;
    const void **addresses; /* by worker, to be filled in before the first send */
    uint64_t key;           /* a packet without it is dropped */
    bool shared_memory_only;
    const char *advice; /* what to try if the transport fails */
} Network;

Port *port_open(const Network *network, int number);
Blob port_address(const Port *port);
/* Readable when an armed port needs progress. */
int port_descriptor(const Port *port);

/* The first send to a worker does this by itself. */
void port_connect(Port *port, int to);

/* The caller keeps the message, but may lose its buffer. A small one may wait for company until port_flush.
 * One that is not work leaves at once, whatever the window. Returns the backlog. */
uint64_t port_send(Port *port, int to, Message *message);
/* The same for work that is not yet a message. With a `buffer`, which it takes over, `data` is ignored. */
uint64_t port_send_work(Port *port, int to, const Envelope *envelope, const void *args, const void *data,
                        void *buffer);
/* The weight of the packets for that worker that its window does not hold, none counting for more than
 * HEAVIEST_BACKLOG. */
uint64_t port_backlog(const Port *port, int to);
void port_flush(Port *port);
/* Appends the messages that have come, made from `pool`, to `arrivals`, and flushes. Returns whether anything
 * moved. */
bool port_progress(Port *port, MessagePool *pool, Fifo *arrivals);
/* Says that a received message is about to run, which frees its share of the sender's window. */
void port_repay(Port *port, Message *message);
/* Prepares for sleep after a progress that moved nothing. Returns how long the sleep may last. */
Nanoseconds port_arm(Port *port);

/* Messages that are work. A received one counts once it runs. */
typedef struct {
    uint64_t sent, received;
    uint64_t bytes_sent, bytes_received; /* of arguments and data */
} PeerCounts;

/* Adds this port's counts for all workers of a rank. Any thread. */
void port_add_counts(const Port *port, int rank, PeerCounts *sum);
/* NULL if nothing has gone to that worker. */
struct ucp_ep *port_endpoint(const Port *port, int to);
const char *port_ucx_version(void);

/* The steps of shutting down. After each of the first two, make progress until the port is not busy. */
void port_drain(Port *port);
void port_disconnect(Port *port);
void port_close(Port *port);
bool port_is_busy(const Port *port);

#endif
