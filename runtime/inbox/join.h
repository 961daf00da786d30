/* A join is the messages that one inbox of one chare holds for one tag. */
#ifndef WHIM_INBOX_JOIN_H
#define WHIM_INBOX_JOIN_H

#include "object/member.h"

enum { NOT_EXPECTED = -1 };

typedef struct Join {
    const WhimMethod *inbox;
    int64_t tag, expected;
    Heap messages; /* by key */
    struct Join *next_spare;
} Join;

/* All of a chare's inboxes, made on first use. */
typedef struct Inboxes {
    Member *owner;
    Table joins;
    Join *spares;
    const void **args; /* for the body that runs */
    size_t args_capacity;

    struct Roster *roster;
    struct Inboxes *next, **link; /* in the roster */
} Inboxes;

/* Adds an empty one if need be. */
Join *join_for(Member *owner, const WhimMethod *inbox, int64_t tag);
/* Frees its tag for another join. It must be empty. */
void join_retire(Inboxes *inboxes, Join *join);

static inline int64_t join_count(const Join *join)
{
    return (int64_t)join->messages.count;
}

typedef struct {
    char text[512];
} JoinName;

/* "Block 3, inbox block_edges, tag 7" */
JoinName join_name(const Member *owner, const Join *join);
/* The name, and what the join has of what it expects. */
JoinName join_describe(const Member *owner, const Join *join);

#endif
