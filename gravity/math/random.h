/* Random numbers that depend only on a seed and a particle's id, so particles can be drawn in any order. */
#ifndef GRAVITY_MATH_RANDOM_H
#define GRAVITY_MATH_RANDOM_H

#include <math.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

/* The SplitMix64 generator of Steele, Lea and Flood. */
static inline uint64_t next_bits(Random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline Random random_for(uint64_t seed, uint64_t id)
{
    return (Random){next_bits(&(Random){next_bits(&(Random){seed}) + id})};
}

/* Between 0 and 1, and never either. */
static inline double next_uniform(Random *random)
{
    return ((double)(next_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* With mean 0 and variance 1. */
static inline double next_gaussian(Random *random)
{
    double radius = sqrt(-2 * log(next_uniform(random)));
    return radius * cos(2 * M_PI * next_uniform(random));
}

static inline void point_anywhere(Random *random, double length, double vector[3])
{
    double height = 2 * next_uniform(random) - 1;
    double angle = 2 * M_PI * next_uniform(random);
    double across = length * sqrt(1 - height * height);
    vector[0] = across * cos(angle);
    vector[1] = across * sin(angle);
    vector[2] = length * height;
}

#endif
