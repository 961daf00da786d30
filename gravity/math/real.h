/* `Real` is the number type of the physics: one Scalar, unless a vector type came first (cpu/vector.h). */
#ifndef GRAVITY_MATH_REAL_H
#define GRAVITY_MATH_REAL_H

#include "math/portable.h"

#ifndef LANES
typedef Scalar Real;
typedef ScalarBits RealBits;
typedef int Mask; /* combine these with & and |, which work lane by lane too */

SHARED Real real_from(Scalar value)
{
    return value;
}

SHARED Real real_rsqrt(Real value)
{
    return inverse_root(value);
}

SHARED Real real_choose(Mask condition, Real yes, Real no)
{
    return condition ? yes : no;
}
#endif

SHARED Real real_norm2(const Real vector[3])
{
    return vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2];
}

/* An acceleration, and the depth of the potential well (-phi). */
typedef struct __attribute__((aligned(16))) {
    Real along[3];
    Real depth;
} Pull;

SHARED Pull pull_none(void)
{
    Real zero = real_from(0);
    Pull pull = {{zero, zero, zero}, zero};
    return pull;
}

#endif
