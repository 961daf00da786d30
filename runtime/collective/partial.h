/* The values that a reduction has collected so far, as runs of members.
 *
 * The bracketing is a binary tree over the indices: the members among the 2^k indices that start at a
 * multiple of 2^(k+1) are folded with those among the next 2^k. Any worker that knows that it has all of both
 * may do it, so the result does not depend on the layout or on the order of arrival. Reducers whose result no
 * order can change skip all that, and keep a single run. */
#ifndef WHIM_COLLECTIVE_PARTIAL_H
#define WHIM_COLLECTIVE_PARTIAL_H

#include <whimbrel/reduction.h>

/* Its values follow it, padded to the alignment. Padding is zeroed, so that no undefined bytes are sent. */
typedef struct {
    alignas(WHIM_ALIGNMENT) int64_t first;
    int64_t members;
    size_t size;
    uint64_t padding;
} Run;

/* A zeroed one is empty. */
typedef struct {
    unsigned char *bytes; /* Runs end to end, as they also travel */
    size_t size, capacity;
    int64_t members;
} Partial;

typedef struct {
    int64_t index_limit; /* no index is this large */
    bool is_whole;       /* all members are in, so an index that is missing has no member */
} Coverage;

void partial_add(Partial *partial, const WhimReducer *reducer, int64_t index, const void *values,
                 size_t size);
/* Adds the bytes of another partial. */
void partial_merge(Partial *partial, const WhimReducer *reducer, const void *bytes, size_t size);
/* Folds as far as the bracketing allows. Returns `folded`, or `partial` if that is a single run already. Of a
 * whole collection one run is left. */
const Partial *partial_fold(const Partial *partial, Partial *folded, const WhimReducer *reducer,
                            Coverage coverage);
/* Empties it, but keeps its memory. */
void partial_reset(Partial *partial);
void partial_close(Partial *partial);

static inline const void *run_values(const Run *run)
{
    return run + 1;
}

#endif
