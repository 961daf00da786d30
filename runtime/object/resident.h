/* The host's side of the protocol in migration.h. */
#ifndef WHIM_OBJECT_RESIDENT_H
#define WHIM_OBJECT_RESIDENT_H

#include "object/migration.h"
#include "object/route.h"

/* The record of an element of a routed array, on the worker that hosts it. The program's struct follows. */
typedef struct Resident {
    double load;         /* since the last balancing */
    uint64_t sequence;   /* how many contributions it has left for its home to number */
    uint64_t forwarded;  /* how many urgent forwarded messages it has run here */
    Message *leave;      /* a LEAVE that overtook some of them */
    WhimIdleHook *hooks; /* its armed ones, on the way to another worker of the process */
    bool is_away;        /* from its home */
    Member member;
} Resident;

static_assert(offsetof(Resident, member) + sizeof(Member) == sizeof(Resident), "member_of must find it");

static inline void *resident_self(Resident *resident)
{
    return resident + 1;
}

static inline Resident *resident_of(const void *self)
{
    return (Resident *)self - 1;
}

/* NULL if the element is not here. */
static inline Resident *resident_find(const Shard *shard, int64_t index)
{
    const Route *route = route_find(shard, index);
    return route ? route->resident : table_find(&shard->visitors, index_key(index));
}

/* Adds a zeroed element to the shard. */
Resident *resident_create(Worker *worker, Shard *shard, int64_t index);
/* Runs the message's method. The element is still here afterwards. */
void resident_invoke(Worker *worker, Shard *shard, Resident *resident, Message *message);
/* Leaves it to the caller to forget the element. */
void resident_destroy(Resident *resident);
/* Takes the element out of the shard and destroys it, while the job goes on. */
void resident_retire(Shard *shard, Resident *resident);
/* The type of the element that the calling thread is retiring, or NULL. */
const WhimType *resident_retiring(void);

/* These take over the message. */
void resident_handle_forwarded(Worker *worker, Shard *shard, Message *message);
void resident_handle_leave(Worker *worker, Shard *shard, Message *message);
void resident_handle_arrive(Worker *worker, Shard *shard, Message *message);

#endif
