/* Makes `Real` the widest vector that this file is compiled for. Include it before any physics. */
#ifndef GRAVITY_CPU_VECTOR_H
#define GRAVITY_CPU_VECTOR_H

#include "math/portable.h"

#include <string.h>

#if defined(PRECISE)
#define LANES 4
#define EACH_LANE(f, s) FOUR_LANES(f, s, 0)
#elif defined(VECTORS_AVX512)
#define LANES 16
#define EACH_LANE(f, s) EIGHT_LANES(f, s, 0), EIGHT_LANES(f, s, 8)
#elif defined(VECTORS_AVX2)
#define LANES 8
#define EACH_LANE(f, s) EIGHT_LANES(f, s, 0)
#else
#define LANES 4
#define EACH_LANE(f, s) FOUR_LANES(f, s, 0)
#endif
#define FOUR_LANES(f, s, at) f(s, (at)), f(s, (at) + 1), f(s, (at) + 2), f(s, (at) + 3)
#define EIGHT_LANES(f, s, at) FOUR_LANES(f, s, at), FOUR_LANES(f, s, (at) + 4)

typedef Scalar Real __attribute__((vector_size(sizeof(Scalar) * LANES)));
typedef ScalarMask Mask __attribute__((vector_size(sizeof(Real))));
typedef ScalarBits RealBits __attribute__((vector_size(sizeof(Real))));
typedef uint32_t Indices __attribute__((vector_size(4 * LANES)));

#define SAME_IN_LANE(value, lane) (value)
SHARED Real real_from(Scalar value)
{
    return (Real){EACH_LANE(SAME_IN_LANE, value)};
}

SHARED Real real_load(const Scalar *values)
{
    Real real;
    memcpy(&real, values, sizeof real);
    return real;
}

SHARED Real real_choose(Mask condition, Real yes, Real no)
{
    return (Real)((condition & (Mask)yes) | (~condition & (Mask)no));
}

SHARED Real refine_rsqrt(Real value, Real estimate)
{
    return estimate * (1.5F - (0.5F * value * estimate) * estimate);
}

#if LANES == 16
#include <immintrin.h>

SHARED Real real_rsqrt(Real value)
{
    return refine_rsqrt(value, _mm512_rsqrt14_ps(value));
}

/* A bit for each lane. */
SHARED unsigned lanes_at_most(Real value, Real limit)
{
    return _mm512_cmp_ps_mask(value, limit, _CMP_LE_OQ);
}

SHARED unsigned lanes_equal(Real value, float wanted)
{
    return _mm512_cmp_ps_mask(value, real_from(wanted), _CMP_EQ_OQ);
}

/* Moves the given lanes to the front. */
SHARED Indices compress(Indices values, unsigned lanes)
{
    return (Indices)_mm512_maskz_compress_epi32((__mmask16)lanes, (__m512i)values);
}
#elif LANES == 8
#include <immintrin.h>

SHARED Real real_rsqrt(Real value)
{
    return refine_rsqrt(value, _mm256_rsqrt_ps(value));
}

SHARED unsigned lanes_at_most(Real value, Real limit)
{
    return (unsigned)_mm256_movemask_ps((Real)(value <= limit));
}

SHARED unsigned lanes_equal(Real value, float wanted)
{
    return (unsigned)_mm256_movemask_ps((Real)(value == wanted));
}

SHARED Indices compress(Indices values, unsigned lanes)
{
    uint64_t chosen = _pext_u64(0x0706050403020100, _pdep_u64(lanes, 0x0101010101010101) * 0xff);
    return (Indices)_mm256_permutevar8x32_epi32((__m256i)values,
                                                _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)chosen)));
}
#else
SHARED Real real_rsqrt(Real value)
{
    for (int lane = 0; lane < LANES; lane++)
        value[lane] = square_root(value[lane]);
    return 1 / value;
}

SHARED unsigned lanes_of(Mask condition)
{
    Mask bits = condition & (Mask){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}

SHARED unsigned lanes_at_most(Real value, Real limit)
{
    return lanes_of(value <= limit);
}

SHARED unsigned lanes_equal(Real value, float wanted)
{
    return lanes_of(value == wanted);
}

SHARED Indices compress(Indices values, unsigned lanes)
{
    Indices front = values;
    for (unsigned lane = 0, count = 0; lane < LANES; count += lanes >> lane++ & 1)
        front[count] = values[lane];
    return front;
}
#endif

#ifdef __clang__
#define SHUFFLE(first, second, ...) __builtin_shufflevector(first, second, __VA_ARGS__)
#else
#define SHUFFLE(first, second, ...) __builtin_shuffle(first, second, (Mask){__VA_ARGS__})
#endif

/* Trades the odd blocks of `size` lanes in one vector for the even blocks in the other. */
#define EVEN_BLOCKS(size, lane) ((lane) & (size) ? LANES + (lane) - (size) : (lane))
#define ODD_BLOCKS(size, lane) ((lane) & (size) ? LANES + (lane) : ((lane) + (size)) % LANES)
#define TRADE_BLOCKS(size)                                             \
    case size:                                                         \
        *first = SHUFFLE(held, *second, EACH_LANE(EVEN_BLOCKS, size)); \
        *second = SHUFFLE(held, *second, EACH_LANE(ODD_BLOCKS, size)); \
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

SHARED void transpose(Real rows[LANES])
{
    UNROLL
    for (int stage = __builtin_ctz(LANES) - 1; stage >= 0; stage--) {
        UNROLL
        for (int row = 0; row < LANES; row++)
            if (!(row >> stage & 1))
                trade_blocks(&rows[row], &rows[row + (1 << stage)], 1 << stage);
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
