/* The values that a reduction has collected so far, as runs of consecutive members.
 *
 * The bracketing is a binary tree over the indices: the run of 2^k members that starts at a multiple of
 * 2^(k+1) is folded with the run of 2^k after it, or with all that remain. Any worker that holds both may do
 * it, so the result does not depend on the layout or on the order of arrival. */
#ifndef WHIM_COLLECTIVE_PARTIAL_H
#define WHIM_COLLECTIVE_PARTIAL_H

#include <whimbrel/reduction.h>

/* Its values follow it, padded to the alignment. */
typedef struct {
    _Alignas(WHIM_ALIGNMENT) int64_t first;
    int64_t members;
    size_t size;
} Run;

/* A zeroed one is empty. */
typedef struct {
    unsigned char *bytes; /* Runs end to end, as they also travel */
    size_t size, capacity;
    int64_t members;
} Partial;

void partial_add(Partial *partial, int64_t index, const void *values, size_t size);
/* Adds the bytes of another partial. */
void partial_merge(Partial *partial, const void *bytes, size_t size);
/* Folds as far as the bracketing allows, into `folded`. The members must be consecutive. When they are the
 * whole collection, one run is left. */
void partial_fold(const Partial *partial, Partial *folded, const WhimReducer *reducer,
                  int64_t collection_size);
/* Empties it, but keeps its memory. */
void partial_reset(Partial *partial);
void partial_close(Partial *partial);

static inline const void *run_values(const Run *run)
{
    return run + 1;
}

#endif
