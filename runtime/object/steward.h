/* The stewards are a group that every job has, on which the runtime's own protocols run as ordinary methods.
 * A member comes into being with its first message. */
#ifndef WHIM_OBJECT_STEWARD_H
#define WHIM_OBJECT_STEWARD_H

#include "object/placement.h"

typedef WhimNothing WhimSteward;
WHIM_DECLARE_CHARE(WhimSteward);

/* Other groups have no home. */
static inline WhimCollection stewards(void)
{
    uint64_t id = (uint64_t)COLLECTION_GROUP << KIND_SHIFT | UINT64_C(1) << HOME_SHIFT;
    return (WhimCollection){id, job_worker_count()};
}

/* A question to all members of a collection, to be broadcast in a method's arguments. It is a reduction with
 * a name of its own, so it disturbs neither the program's reductions nor other inquiries. */
typedef struct {
    uint64_t ticket;
    WhimCallback done; /* gets the answers end to end, in index order */
} Inquiry;

Inquiry inquiry_open(WhimCallback done);
/* Each member answers once. */
void inquiry_answer(const void *self, const Inquiry *inquiry, const void *bytes, size_t size);

#endif
