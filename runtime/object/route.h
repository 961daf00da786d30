/* What a home knows about one element of a routed array. */
#ifndef WHIM_OBJECT_ROUTE_H
#define WHIM_OBJECT_ROUTE_H

#include "object/shard.h"

typedef struct Route {
    int64_t index;
    struct Resident *resident; /* NULL unless it is at home */
    Fifo held;                 /* calls and requests to move, while it is moving or absent */
    uint64_t forwarded;        /* urgent messages, since the element came to its host */
    uint64_t next_sequence;    /* of the contributions that the home numbers */
    uint64_t rounds, commit;   /* in a sparse array: its contributions since that commit */
    int host;                  /* a place number */
    bool is_moving;
    bool exists, has_joined, is_deleted; /* these change only in a sparse array */
} Route;

static inline bool route_is_open(const Route *route)
{
    return route->exists && !route->is_moving;
}

/* NULL if its home is elsewhere, or nothing has been heard of it. */
static inline Route *route_find(const Shard *shard, int64_t index)
{
    if (!shard->routes)
        return table_find(&shard->directory, index_key(index));
    uint64_t offset = (uint64_t)(index - shard->range.first);
    return offset < (uint64_t)shard->range.count ? &shard->routes[offset] : NULL;
}

/* For i below shard->range.count, in index order. */
static inline Route *route_of_member(const Shard *shard, int64_t i)
{
    return shard->routes ? &shard->routes[i] : shard->roster[i];
}

/* For a loop over the slots of shard->directory. NULL for a free one. */
static inline Route *route_in_slot(const Shard *shard, size_t slot)
{
    return shard->directory.slots[slot].value;
}

#endif
