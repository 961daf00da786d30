/* Makes `Real` the widest vector that this file is compiled for. Include it before any physics. */
#ifndef GRAVITY_CPU_VECTOR_H
#define GRAVITY_CPU_VECTOR_H

#include "math/portable.h"

#include <string.h>

#if defined(VECTORS_AVX512)
#define LANES 16
#define EACH_LANE(f, s) EIGHT_LANES(f, s, 0), EIGHT_LANES(f, s, 8)
#elif defined(VECTORS_AVX2) && !defined(PRECISE)
#define LANES 8
#define EACH_LANE(f, s) EIGHT_LANES(f, s, 0)
#elif defined(VECTORS_AVX2) || !defined(PRECISE)
#define LANES 4
#define EACH_LANE(f, s) FOUR_LANES(f, s, 0)
#else
#define LANES 2
#define EACH_LANE(f, s) f(s, 0), f(s, 1)
#endif
#define FOUR_LANES(f, s, at) f(s, (at)), f(s, (at) + 1), f(s, (at) + 2), f(s, (at) + 3)
#define EIGHT_LANES(f, s, at) FOUR_LANES(f, s, at), FOUR_LANES(f, s, (at) + 4)

typedef Scalar Real __attribute__((vector_size(sizeof(Scalar) * LANES)));
typedef ScalarMask Mask __attribute__((vector_size(sizeof(Real))));
typedef ScalarBits RealBits __attribute__((vector_size(sizeof(Real))));
typedef uint32_t Indices __attribute__((vector_size(4 * LANES)));
typedef Scalar Scalar4 __attribute__((vector_size(4 * sizeof(Scalar))));
enum { QUADS = (LANES + 3) / 4 };

#define SAME_IN_LANE(value, lane) (value)
SHARED Real real_from(Scalar value)
{
    return (Real){EACH_LANE(SAME_IN_LANE, value)};
}

#define NUMBER_OF_LANE(unused, lane) (lane)
SHARED Indices lane_numbers(void)
{
    return (Indices){EACH_LANE(NUMBER_OF_LANE, 0)};
}

SHARED Real real_load(const Scalar *values)
{
    Real real;
    memcpy(&real, values, sizeof real);
    return real;
}

SHARED void real_store(Scalar *values, Real real)
{
    memcpy(values, &real, sizeof real);
}

SHARED Real real_choose(Mask condition, Real yes, Real no)
{
    return (Real)((condition & (Mask)yes) | (~condition & (Mask)no));
}

SHARED Real real_abs(Real value)
{
    return (Real)((RealBits)value & (~(ScalarBits)0 >> 1));
}

#include "cpu/instructions.h"

SHARED unsigned lanes_at_most(Real value, Real limit)
{
    return lanes_of(value <= limit);
}

SHARED unsigned lanes_equal(Real value, Scalar wanted)
{
    return lanes_of(value == wanted);
}

SHARED unsigned lanes_holding(const uint32_t *indices, uint32_t wanted)
{
    Indices held;
    memcpy(&held, indices, sizeof held);
    return lanes_of(__builtin_convertvector(held == wanted, Mask));
}

#ifdef __clang__
#define SHUFFLE(Integers, first, second, ...) __builtin_shufflevector(first, second, __VA_ARGS__)
#else
#define SHUFFLE(Integers, first, second, ...) __builtin_shuffle(first, second, (Integers){__VA_ARGS__})
#endif

/* Trades the odd blocks of `size` lanes in one vector for the even blocks in the other. */
#define EVEN_BLOCKS(size, lane) ((lane) & (size) ? LANES + (lane) - (size) : (lane))
#define ODD_BLOCKS(size, lane) ((lane) & (size) ? LANES + (lane) : ((lane) + (size)) % LANES)
#define TRADE_BLOCKS(size)                                                   \
    case size:                                                               \
        *first = SHUFFLE(Mask, held, *second, EACH_LANE(EVEN_BLOCKS, size)); \
        *second = SHUFFLE(Mask, held, *second, EACH_LANE(ODD_BLOCKS, size)); \
        break;

SHARED void trade_blocks(Real *first, Real *second, int size)
{
    Real held = *first;
    switch (size) {
        TRADE_BLOCKS(1)
        TRADE_BLOCKS(2)
        TRADE_BLOCKS(4)
        TRADE_BLOCKS(8)
    }
}

/* In each block of four lanes: the even or odd ones of one vector, then those of the other. */
#define UNZIPPED(odd, lane) \
    ((((lane) & 2 ? LANES : 0) + ((lane) & ~3) + 2 * ((lane) & 1) + (odd)) % (2 * LANES))

/* Takes four rows. Twice over, it transposes each block of four lanes. */
SHARED void unzip(Real *rows)
{
    const Real held[4] = {rows[0], rows[1], rows[2], rows[3]};
    UNROLL
    for (int pair = 0; pair < 2; pair++) {
        rows[pair] = SHUFFLE(Mask, held[2 * pair], held[2 * pair + 1], EACH_LANE(UNZIPPED, 0));
        rows[pair + 2] = SHUFFLE(Mask, held[2 * pair], held[2 * pair + 1], EACH_LANE(UNZIPPED, 1));
    }
}

SHARED void transpose(Real rows[LANES])
{
    /* For floats, unzipping takes half the instructions of the last two trades. */
    const bool unzips = sizeof(Scalar) == sizeof(float);
    UNROLL
    for (int stage = __builtin_ctz(LANES) - 1; stage >= (unzips ? 2 : 0); stage--) {
        UNROLL
        for (int row = 0; row < LANES; row++)
            if (!(row >> stage & 1))
                trade_blocks(&rows[row], &rows[row + (1 << stage)], 1 << stage);
    }
    UNROLL
    for (int row = 0; row < (unzips ? LANES : 0); row += 4) {
        unzip(&rows[row]);
        unzip(&rows[row]);
    }
}

/* Lane i of the result is the sum of row i. Overwrites the rows. */
SHARED Real sum_rows(Real rows[LANES])
{
    UNROLL
    for (int stage = __builtin_ctz(LANES) - 1; stage >= 0; stage--) {
        int size = 1 << stage;
        UNROLL
        for (int row = 0; row < size; row++) {
            trade_blocks(&rows[row], &rows[row + size], size);
            rows[row] += rows[row + size];
        }
    }
    return rows[0];
}

#endif
