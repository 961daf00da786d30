/* A broadcast reaches the elements that are away from a home in few messages, each a MESSAGE_FORWARDED that
 * lists some on one host. Their contributions come back together too. */
#ifndef WHIM_OBJECT_RELAY_H
#define WHIM_OBJECT_RELAY_H

#include "object/resident.h"

enum { RELAY_LISTS = 32, LONGEST_RELAY_LIST = 64 };

typedef struct {
    int host, count;
    int64_t indices[LONGEST_RELAY_LIST];
} RelayList;

/* Hosts whose numbers differ by a multiple of RELAY_LISTS take turns at one list. */
typedef struct {
    Worker *worker;
    Shard *shard;
    Message *broadcast;
    uint32_t in_use; /* a bit for each list */
    RelayList lists[RELAY_LISTS];
} Relay;

void relay_begin(Relay *relay, Worker *worker, Shard *shard, Message *broadcast);
/* For an element that is not at home. */
void relay_add(Relay *relay, Route *route);
void relay_end(Relay *relay);

static inline bool relay_is(const Message *forwarded)
{
    return forwarded->envelope.index < 0;
}

/* At the host. Takes over the message. */
void relay_handle(Worker *worker, Shard *shard, Message *message);

/* A broadcast's call to one member, as a MESSAGE_INVOKE. */
Message *relay_copy_for(Worker *worker, const Shard *shard, Message *broadcast, int64_t index);

#endif
