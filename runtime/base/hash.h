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

/* The end counts too, so that texts in a row cannot trade letters. */
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = hash_mix(hash + (unsigned char)*text);
    while (*text++);
    return hash;
}

#endif
