/* How a multipole is stored. Order k is over radius^k, and the dipole, which vanishes about the centre of
 * mass, is left out. Loading moments is most of a cell interaction's cost on a GPU, so where they would not
 * fit their slots the last terms go two to a slot, with the upper half of their bits. In floats
 * those are of order 4 and above, and lose far less than the orders that the expansions drop. */
#ifndef GRAVITY_MATH_MOMENTS_H
#define GRAVITY_MATH_MOMENTS_H

#include "math/real.h"

#include <string.h>

constexpr int STORED_TERMS = TERMS - DIPOLE_TERMS;
constexpr int WHOLE_TERMS = LESSER(2 * MOMENT_SLOTS - STORED_TERMS, STORED_TERMS);
constexpr int HALF_BITS = 4 * sizeof(Scalar);

/* Of any term but the dipole's. */
SHARED int stored_place(int term_index)
{
    return term_index == 0 ? 0 : term_index - DIPOLE_TERMS;
}

SHARED Real stored_term(const Real stored[MOMENT_SLOTS], int term_index)
{
    int place = stored_place(term_index), half = place - WHOLE_TERMS;
    if (half < 0)
        return stored[place];
    Real term = stored[WHOLE_TERMS + half / 2];
    RealBits bits;
    memcpy(&bits, &term, sizeof bits);
    bits = half % 2 == 0 ? bits << HALF_BITS : bits >> HALF_BITS << HALF_BITS;
    memcpy(&term, &bits, sizeof term);
    return term;
}

SHARED ScalarBits rounded_half(Scalar value)
{
    ScalarBits bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits + ((ScalarBits)1 << (HALF_BITS - 1))) >> HALF_BITS;
}

SHARED Moments moments_from(const Scalar multipole[TERMS])
{
    Moments moments = {{multipole[0]}};
    UNROLL
    for (int place = 1; place < WHOLE_TERMS; place++)
        moments.value[place] = multipole[place + DIPOLE_TERMS];
    UNROLL
    for (int half = 0; half < STORED_TERMS - WHOLE_TERMS; half += 2) {
        const Scalar *pair = &multipole[DIPOLE_TERMS + WHOLE_TERMS + half];
        ScalarBits bits = rounded_half(pair[0]) | rounded_half(pair[1]) << HALF_BITS;
        memcpy(&moments.value[WHOLE_TERMS + half / 2], &bits, sizeof bits);
    }
    return moments;
}

#endif
