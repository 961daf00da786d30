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
/* Each doubles the rows: without its lane, then with it below the higher lanes' numbers. */
#define ROWS_0(higher) (higher), (higher) << 8
#define ROWS_1(higher) ROWS_0(higher), ROWS_0((higher) << 8 | 1)
#define ROWS_2(higher) ROWS_1(higher), ROWS_1((higher) << 8 | 2)
#define ROWS_3(higher) ROWS_2(higher), ROWS_2((higher) << 8 | 3)
#define ROWS_4(higher) ROWS_3(higher), ROWS_3((higher) << 8 | 4)
#define ROWS_5(higher) ROWS_4(higher), ROWS_4((higher) << 8 | 5)
#define ROWS_6(higher) ROWS_5(higher), ROWS_5((higher) << 8 | 6)

/* The numbers of the given lanes, a byte each. pext could find them, but takes hundreds of cycles before
 * Zen 3. */
SHARED __m128i numbers_of(unsigned lanes)
{
    static const uint64_t numbers[] = {ROWS_6(0ULL), ROWS_6(7ULL)};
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
