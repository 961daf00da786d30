/* Reductions over a collection. Each member contributes once per round; its nth contribution belongs to
 * the nth round. Results have the same bits for any layout and any order of messages. */
#ifndef WHIMBREL_REDUCTION_H
#define WHIMBREL_REDUCTION_H

#include <whimbrel/callback.h>

typedef struct WhimReducer {
    WhimEntry entry;
    void (*fold)(void *into, const void *from, size_t count); /* NULL joins the values end to end */
} WhimReducer;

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

/* The fold must be associative; it need not be commutative. Reducer names are global. */
#define WHIM_REDUCER(reducer, Value)                                                                     \
    WHIM_DECLARE_REDUCER(reducer);                                                                       \
    typedef Value WhimValueOf_##reducer;                                                                 \
    WHIM_STATIC_ASSERT(WHIM_IS_PLAIN(Value), "values must be trivially copyable");                       \
    WHIM_STATIC_ASSERT(__alignof__(Value) <= WHIM_ALIGNMENT, "values are aligned to at most 16 bytes");  \
    static void whim_fold_one_##reducer(WhimValueOf_##reducer *into, const WhimValueOf_##reducer *from); \
    static void whim_fold_##reducer(void *into, const void *from, size_t count) WHIM_NOEXCEPT            \
    {                                                                                                    \
        for (size_t i = 0; i < count; i++)                                                               \
            whim_fold_one_##reducer((WhimValueOf_##reducer *)into + i,                                   \
                                    (const WhimValueOf_##reducer *)from + i);                            \
    }                                                                                                    \
    WhimReducer reducer = {{.name = #reducer, .size = sizeof(Value)}, whim_fold_##reducer};              \
    WHIM_REGISTER(WHIM_TABLE_REDUCERS, reducer)                                                          \
    static void whim_fold_one_##reducer(WHIM_UNUSED WhimValueOf_##reducer *into,                         \
                                        WHIM_UNUSED const WhimValueOf_##reducer *from)

/* Lets other files use a reducer. */
#define WHIM_DECLARE_REDUCER(reducer) extern WhimReducer reducer

/* Integer sums wrap around. A NaN wins a minimum or maximum. */
#define WHIM_SUM_INT64 (&whim_sum_int64)
#define WHIM_MIN_INT64 (&whim_min_int64)
#define WHIM_MAX_INT64 (&whim_max_int64)
#define WHIM_SUM_DOUBLE (&whim_sum_double)
#define WHIM_MIN_DOUBLE (&whim_min_double)
#define WHIM_MAX_DOUBLE (&whim_max_double)
#define WHIM_GATHER (&whim_gather)
#define WHIM_BARRIER (&whim_barrier)

WHIM_API WhimReducer whim_sum_int64, whim_min_int64, whim_max_int64;
WHIM_API WhimReducer whim_sum_double, whim_min_double, whim_max_double;
WHIM_API WhimReducer whim_gather, whim_barrier;

#endif
