/* A section has a root, the worker that created it, and a shard there and at each home of a member.
 * Broadcasts go from the root to those homes and reductions come back the same way, so no other worker hears
 * of it. */
#ifndef WHIM_COLLECTIVE_SECTION_H
#define WHIM_COLLECTIVE_SECTION_H

#include "object/shard.h"

typedef struct {
    WhimCollection array;
    int64_t count;
    int64_t *indices; /* ascending, from malloc */
} Selection;

typedef struct Section {
    Selection own;    /* the members whose home is here */
    uint64_t *rounds; /* one for each of those: how often it has contributed */
    /* Only at the root. */
    Selection all;
    int *homes; /* the place numbers of the other workers that have a shard */
    size_t home_count;
} Section;

/* Ends the job, naming `call`, unless the handle is a section's. */
void section_require(WhimCollection section, const char *call);
/* At the root. Takes over the indices. */
void section_open(Worker *worker, uint64_t section_id, Selection all);
/* Counts a contribution, at the member's home, and returns its round. Ends the job for a non-member. */
uint64_t section_next_round(const Shard *shard, uint64_t collection_id, int64_t index);
/* Accepts any shard. */
void section_close(Shard *shard);

/* These take over the message. */
void section_handle_open(Worker *worker, Message *message);
void section_handle_broadcast(Worker *worker, Shard *shard, Message *message);
void section_handle_free(Worker *worker, Shard *shard, Message *message);

#endif
