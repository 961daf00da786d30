#ifndef WHIM_BASE_HASH_H
#define WHIM_BASE_HASH_H

#include <stdint.h>

/* 2^64 over the golden ratio: a product with it has well-mixed high bits. */
constexpr uint64_t HASH_MULTIPLIER = 0x9e3779b97f4a7c15;

/* A bijection in which every bit of the input moves every bit of the output. */
static inline uint64_t hash_mix(uint64_t bits)
{
    for (int round = 0; round < 3; round++) {
        bits = (bits + 1) * HASH_MULTIPLIER;
        bits ^= bits >> 32;
    }
    return bits;
}

#endif
