/* The part of cpu/vector.h that each instruction set does in its own way:
 *
 *   real_rsqrt    1 / sqrt, to about the last bit
 *   rough_rsqrt   the same within ROUGH_RSQRT_ERROR, for values in the range of a float
 *   real_greater  the greater in each lane
 *   real_lesser   the lesser
 *   lanes_of      a bit for each lane of a mask
 *   join          a vector from its lanes in fours
 *   compress      moves the given lanes to the front */
#ifndef GRAVITY_CPU_INSTRUCTIONS_H
#define GRAVITY_CPU_INSTRUCTIONS_H

#if defined(VECTORS_AVX512) || defined(VECTORS_AVX2)
#include <immintrin.h>

SHARED Real refine_rsqrt(Real value, Real estimate)
{
    return estimate * (1.5F - (0.5F * value * estimate) * estimate);
}
#endif

#if defined(VECTORS_AVX512)
#define ROUGH_RSQRT_ERROR 0x1p-14

SHARED Real rough_rsqrt(Real value)
{
    return _mm512_rsqrt14_ps(value);
}

SHARED Real real_rsqrt(Real value)
{
    return refine_rsqrt(value, rough_rsqrt(value));
}

SHARED Real real_greater(Real first, Real second)
{
    return _mm512_max_ps(first, second);
}

SHARED Real real_lesser(Real first, Real second)
{
    return _mm512_min_ps(first, second);
}

SHARED unsigned lanes_of(Mask condition)
{
    return _mm512_movepi32_mask((__m512i)condition);
}

SHARED Real join(const Scalar4 quads[QUADS])
{
    __m256 low = _mm256_set_m128(quads[1], quads[0]), high = _mm256_set_m128(quads[3], quads[2]);
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
}

SHARED Indices compress(Indices values, unsigned lanes)
{
    return (Indices)_mm512_maskz_compress_epi32((__mmask16)lanes, (__m512i)values);
}
#elif defined(VECTORS_AVX2)
#define NUMBER_IF_IN(lanes, lane) \
    ((uint64_t)((lanes) >> (lane) & 1) * (lane) << 8 * __builtin_popcount((lanes) & ((1 << (lane)) - 1)))
#define NUMBERS_1(m)                                                                     \
    (NUMBER_IF_IN(m, 1) | NUMBER_IF_IN(m, 2) | NUMBER_IF_IN(m, 3) | NUMBER_IF_IN(m, 4) | \
     NUMBER_IF_IN(m, 5) | NUMBER_IF_IN(m, 6) | NUMBER_IF_IN(m, 7))
#define NUMBERS_4(m) NUMBERS_1(m), NUMBERS_1((m) + 1), NUMBERS_1((m) + 2), NUMBERS_1((m) + 3)
#define NUMBERS_16(m) NUMBERS_4(m), NUMBERS_4((m) + 4), NUMBERS_4((m) + 8), NUMBERS_4((m) + 12)
#define NUMBERS_64(m) NUMBERS_16(m), NUMBERS_16((m) + 16), NUMBERS_16((m) + 32), NUMBERS_16((m) + 48)

/* The numbers of the given lanes, a byte each. pext could find them, but takes hundreds of cycles before
 * Zen 3. */
SHARED __m128i numbers_of(unsigned lanes)
{
    static const uint64_t numbers[] = {NUMBERS_64(0), NUMBERS_64(64), NUMBERS_64(128), NUMBERS_64(192)};
    return _mm_loadl_epi64((const __m128i *)&numbers[lanes]);
}

#ifndef PRECISE
#define ROUGH_RSQRT_ERROR 0x1.8p-12

SHARED Real rough_rsqrt(Real value)
{
    return _mm256_rsqrt_ps(value);
}

SHARED Real real_rsqrt(Real value)
{
    return refine_rsqrt(value, rough_rsqrt(value));
}

SHARED Real real_greater(Real first, Real second)
{
    return _mm256_max_ps(first, second);
}

SHARED Real real_lesser(Real first, Real second)
{
    return _mm256_min_ps(first, second);
}

SHARED unsigned lanes_of(Mask condition)
{
    return (unsigned)_mm256_movemask_ps((Real)condition);
}

SHARED Real join(const Scalar4 quads[QUADS])
{
    return _mm256_set_m128(quads[1], quads[0]);
}

SHARED Indices compress(Indices values, unsigned lanes)
{
    return (Indices)_mm256_permutevar8x32_epi32((__m256i)values, _mm256_cvtepu8_epi32(numbers_of(lanes)));
}
#else
#define ROUGH_RSQRT_ERROR 1.3e-10

/* One step of third order from the estimate in floats. */
SHARED Real rough_rsqrt(Real value)
{
    Real estimate = _mm256_cvtps_pd(_mm_rsqrt_ps(_mm256_cvtpd_ps(value)));
    Real shortfall = 1 - value * estimate * estimate;
    return estimate + estimate * shortfall * (0.5 + 0.375 * shortfall);
}

SHARED Real real_rsqrt(Real value)
{
    return 1 / (Real)_mm256_sqrt_pd(value);
}

SHARED Real real_greater(Real first, Real second)
{
    return _mm256_max_pd(first, second);
}

SHARED Real real_lesser(Real first, Real second)
{
    return _mm256_min_pd(first, second);
}

SHARED unsigned lanes_of(Mask condition)
{
    return (unsigned)_mm256_movemask_pd((Real)condition);
}

SHARED Real join(const Scalar4 quads[QUADS])
{
    return quads[0];
}

SHARED Indices compress(Indices values, unsigned lanes)
{
    return (Indices)_mm_permutevar_ps((__m128)values, _mm_cvtepu8_epi32(numbers_of(lanes)));
}
#endif
#else
#define ROUGH_RSQRT_ERROR 0.0

SHARED Real real_rsqrt(Real value)
{
    for (int lane = 0; lane < LANES; lane++)
        value[lane] = square_root(value[lane]);
    return 1 / value;
}

SHARED Real rough_rsqrt(Real value)
{
    return real_rsqrt(value);
}

SHARED Real real_greater(Real first, Real second)
{
    return real_choose(first > second, first, second);
}

SHARED Real real_lesser(Real first, Real second)
{
    return real_choose(first < second, first, second);
}

SHARED unsigned lanes_of(Mask condition)
{
    unsigned lanes = 0;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        lanes |= (unsigned)condition[lane] & 1U << lane;
    return lanes;
}

SHARED Real join(const Scalar4 quads[QUADS])
{
    return real_load((const Scalar *)quads);
}

SHARED Indices compress(Indices values, unsigned lanes)
{
    Indices front = values;
    for (unsigned lane = 0, count = 0; lane < LANES; count += lanes >> lane++ & 1)
        front[count] = values[lane];
    return front;
}
#endif

#endif
