/* Lets cc and nvcc compile the same functions. */
#ifndef GRAVITY_MATH_PORTABLE_H
#define GRAVITY_MATH_PORTABLE_H

#include "math/grade.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define SHARED static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define KEEP_ROLLED _Pragma("unroll 1")
#else
#define SHARED static inline __attribute__((always_inline, unused))
#define UNROLL _Pragma("GCC unroll 129")
#define KEEP_ROLLED _Pragma("GCC unroll 1")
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

SHARED void add_to_total(uint64_t *total, uint64_t amount)
{
#ifdef __CUDACC__
    atomicAdd((unsigned long long *)total, (unsigned long long)amount);
#else
    __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
#endif
}

SHARED void raise_to(uint32_t *greatest, uint32_t value)
{
#ifdef __CUDACC__
    if (value > *(volatile uint32_t *)greatest)
        atomicMax(greatest, value);
#else
    uint32_t seen = __atomic_load_n(greatest, __ATOMIC_RELAXED);
    while (value > seen &&
           !__atomic_compare_exchange_n(greatest, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
}

/* Two threads meet at an even counter and leave it even. The second sees all that the first wrote. */
SHARED bool arrives_second(uint32_t *counter)
{
#ifdef __CUDACC__
    uint32_t before;
    asm volatile("atom.acq_rel.gpu.global.add.u32 %0, [%1], 1;" : "=r"(before) : "l"(counter) : "memory");
    return before % 2;
#else
    return __atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL) % 2;
#endif
}

/* For a thread that is about to go through a stretch alone. A CPU sees that coming by itself. */
SHARED void expect_to_read(const void *begin, const void *end)
{
#ifdef __CUDACC__
    for (const char *address = (const char *)begin; address < end; address += 64)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#else
    (void)begin, (void)end;
#endif
}

SHARED Scalar square_root(Scalar value)
{
    return sizeof value == sizeof(float) ? sqrtf((float)value) : (Scalar)sqrt((double)value);
}

SHARED Scalar inverse_root(Scalar value)
{
#ifdef __CUDACC__
    return sizeof value == sizeof(float) ? rsqrtf((float)value) : (Scalar)rsqrt((double)value);
#else
    return 1 / square_root(value);
#endif
}

SHARED Scalar to_scalar(double value)
{
#if defined(__CUDACC__) && !defined(PRECISE)
    /* A cast would take two more instructions to flush subnormals, which the next operation does anyway. */
    float rounded;
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(rounded) : "d"(value));
    return rounded;
#else
    return (Scalar)value;
#endif
}

/* Positions are subtracted in double precision; what is left fits a Scalar. */
SHARED void offset_between(const double from[3], const double to[3], Scalar offset[3])
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = to_scalar(to[axis] - from[axis]);
}

SHARED Scalar norm2(const Scalar vector[3])
{
    return vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2];
}

SHARED float distance2_between(const double from[3], const double to[3])
{
    Scalar offset[3];
    offset_between(from, to, offset);
    return (float)norm2(offset);
}

SHARED float distance_between(const double from[3], const double to[3])
{
    return sqrtf(distance2_between(from, to));
}

SHARED int count_bits(uint32_t bits)
{
#ifdef __CUDACC__
    return __popc(bits);
#else
    return __builtin_popcount(bits);
#endif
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
