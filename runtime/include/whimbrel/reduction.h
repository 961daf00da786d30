/* Reductions over a collection. Each member contributes once per round; its nth contribution belongs to
 * the nth round. Results have the same bits for any layout and any order of messages. */
#ifndef WHIMBREL_REDUCTION_H
#define WHIMBREL_REDUCTION_H

#include <whimbrel/callback.h>

typedef struct WhimReducer WhimReducer;

/* Element-wise over `count` values: WHIM_SUM_INT64, WHIM_MIN_INT64, WHIM_MAX_INT64, WHIM_SUM_DOUBLE,
 * WHIM_MIN_DOUBLE, WHIM_MAX_DOUBLE. WHIM_GATHER joins `count` bytes of each member, in index order; counts
 * may differ. WHIM_BARRIER carries no values.
 *
 * A custom reducer folds `Value *into` and `const Value *from`, which follows it in index order:
 *
 *     WHIM_REDUCER(widest, Interval) { ... }
 *     whim_contribute(self, &widest, &interval, 1, done); */
WHIM_API void whim_contribute(const void *self, const WhimReducer *reducer, const void *values, size_t count,
                              WhimCallback done);

#endif
