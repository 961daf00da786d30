/* Data whose every byte depends on its position and on a seed. */
#ifndef TESTS_DIST_RUNTIME_PATTERN_H
#define TESTS_DIST_RUNTIME_PATTERN_H

#include <whimbrel.h>

static inline unsigned char pattern_byte(size_t at, size_t seed)
{
    return (unsigned char)((at + seed) * UINT64_C(0x9e3779b97f4a7c15) >> 56);
}

static inline void *pattern_buffer(size_t size, size_t seed)
{
    unsigned char *bytes = whim_buffer_alloc(size);
    for (size_t at = 0; at < size; at++)
        bytes[at] = pattern_byte(at, seed);
    return bytes;
}

static inline bool is_pattern(const void *data, size_t size, size_t seed)
{
    unsigned char difference = 0;
    for (size_t at = 0; at < size; at++)
        difference |= ((const unsigned char *)data)[at] ^ pattern_byte(at, seed);
    return difference == 0 && (uintptr_t)data % 16 == 0;
}

#endif
