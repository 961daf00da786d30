/* A reducer that is neither associative nor commutative, so that its result shows the bracketing. */
#ifndef TESTS_DIST_ARRAYS_FINGERPRINT_H
#define TESTS_DIST_ARRAYS_FINGERPRINT_H

#include "../runtime/scenario.h"

static inline uint64_t mix(uint64_t left, uint64_t right)
{
    uint64_t bits = left * UINT64_C(0x9e3779b97f4a7c15) + right + 1;
    return (bits ^ bits >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

WHIM_REDUCER(fingerprint, uint64_t)
{
    *into = mix(*into, *from);
}

/* The documented result if each of these ascending indices gives mix(index, salt). */
static inline uint64_t fingerprint_of(const int64_t *indices, int64_t count, uint64_t salt)
{
    EXPECT(count > 0);
    if (count == 1)
        return mix((uint64_t)indices[0], salt);
    int bit = 63 - __builtin_clzll((uint64_t)(indices[0] ^ indices[count - 1]));
    int64_t left = 0;
    while (indices[left] >> bit == indices[0] >> bit)
        left++;
    return mix(fingerprint_of(indices, left, salt), fingerprint_of(indices + left, count - left, salt));
}

static inline int job_workers(void)
{
    return whim_rank_count() * whim_worker_count();
}

static inline int64_t commit(WhimCollection array)
{
    WhimFuture *committed = whim_future();
    whim_commit(array, whim_fulfil(committed));
    return await_int64(committed);
}

static inline void to_the_next_worker(const WhimLoads *loads, int *workers)
{
    for (int64_t i = 0; i < loads->count; i++)
        workers[i] = (workers[i] + 1) % loads->worker_count;
}

#endif
