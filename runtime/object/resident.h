/* The host's side of the protocol in migration.h. */
#ifndef WHIM_OBJECT_RESIDENT_H
#define WHIM_OBJECT_RESIDENT_H

#include "object/migration.h"

/* A movable element on the worker that hosts it. */
typedef struct {
    void *self;
    double load;         /* since the last balancing */
    uint64_t forwarded;  /* how many forwarded messages it has run here */
    Message *leave;      /* a LEAVE that overtook some of them */
    WhimIdleHook *hooks; /* its armed ones, on the way to another worker of the process */
} Resident;

/* NULL if the element is not here. */
static inline Resident *resident_find(const Shard *shard, int64_t index)
{
    return table_find(&shard->residents, (TableKey){.minor = (uint64_t)index});
}

/* Adds a zeroed element to the shard. */
Resident *resident_create(Worker *worker, Shard *shard, int64_t index);
/* Runs the message's method. The element is still here afterwards. */
void resident_invoke(Worker *worker, const Shard *shard, Resident *resident, Message *message);
/* Destroys the shard's elements. */
void residents_close(Shard *shard);

/* These take over the message. */
void resident_handle_forwarded(Worker *worker, Shard *shard, Message *message);
void resident_handle_leave(Worker *worker, Shard *shard, Message *message);
void resident_handle_arrive(Worker *worker, Shard *shard, Message *message);

#endif
