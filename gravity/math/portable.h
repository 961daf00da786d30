/* Lets cc and nvcc compile the same functions. */
#ifndef GRAVITY_MATH_PORTABLE_H
#define GRAVITY_MATH_PORTABLE_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define SHARED static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#else
#define SHARED static inline __attribute__((always_inline, unused))
#define UNROLL _Pragma("GCC unroll 65")
#endif

/* Unlike fmin and fmax these are one instruction on every target. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* Reserves `count` slots from a counter that other threads use too; returns the first. */
SHARED uint32_t reserve(uint32_t *counter, uint32_t count)
{
#ifdef __CUDACC__
    return atomicAdd(counter, count);
#else
    return __atomic_fetch_add(counter, count, __ATOMIC_RELAXED);
#endif
}

SHARED void raise_flag(uint32_t *flags, uint32_t flag)
{
#ifdef __CUDACC__
    atomicOr(flags, flag);
#else
    __atomic_fetch_or(flags, flag, __ATOMIC_RELAXED);
#endif
}

SHARED float inverse_root(float value)
{
#ifdef __CUDACC__
    return rsqrtf(value);
#else
    return 1 / sqrtf(value);
#endif
}

/* Positions are subtracted in double precision; what is left fits a float. */
SHARED void offset_between(const double from[3], const double to[3], float offset[3])
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = (float)(to[axis] - from[axis]);
}

SHARED float norm2(const float vector[3])
{
    return vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2];
}

SHARED float distance2_between(const double from[3], const double to[3])
{
    float offset[3];
    offset_between(from, to, offset);
    return norm2(offset);
}

SHARED int leading_zeros(uint64_t nonzero)
{
#ifdef __CUDACC__
    return __clzll((long long)nonzero);
#else
    return __builtin_clzll(nonzero);
#endif
}

#endif
