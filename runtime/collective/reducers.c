/* The built-in reducers. */
#include <math.h>
#include <whimbrel/reduction.h>

WHIM_REDUCER(whim_sum_int64, int64_t)
{
    *into = (int64_t)((uint64_t)*into + (uint64_t)*from);
}

WHIM_REDUCER(whim_min_int64, int64_t)
{
    if (*from < *into)
        *into = *from;
}

WHIM_REDUCER(whim_max_int64, int64_t)
{
    if (*from > *into)
        *into = *from;
}

WHIM_REDUCER(whim_sum_double, double)
{
    *into += *from;
}

WHIM_REDUCER(whim_min_double, double)
{
    if (*from < *into || isnan(*from))
        *into = *from;
}

WHIM_REDUCER(whim_max_double, double)
{
    if (*from > *into || isnan(*from))
        *into = *from;
}

WhimReducer whim_gather = {.entry = {.name = "whim_gather", .size = 1}};
WHIM_REGISTER(WHIM_TABLE_REDUCERS, whim_gather)

WhimReducer whim_barrier = {.entry = {.name = "whim_barrier", .size = 0}};
WHIM_REGISTER(WHIM_TABLE_REDUCERS, whim_barrier)
