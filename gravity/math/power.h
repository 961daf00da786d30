/* The multipole power P_k: the root mean square over directions of a multipole's order k, scaled so that a
 * mass m at distance x has m x^k. It is a quadratic form in the terms of that order. */
#ifndef GRAVITY_MATH_POWER_H
#define GRAVITY_MATH_POWER_H

#include "math/harmonic.h"

/* By symmetry a term meets only those 0, 2, 4 ... places on that have its power of dz. */
enum { PARTNERS = ORDER / 2 + 1 };

typedef struct PowerForm {
    float weight[TERMS][PARTNERS];
} PowerForm;

SHARED bool has_partner(int order, int place, int partner)
{
    return place + 2 * partner <= (z_power_of(order, place) ? 2 * order : order);
}

/* The error bound takes every target at the edge of its cell, which flatters the orders that depend least
 * on that: their error reaches all targets in full. */
SHARED float emphasis(int order)
{
    return (float)GREATER(order - 2, 1);
}

SHARED void set_powers(Cell *cell, const PowerForm *form, const float multipole[TERMS])
{
    float mass = multipole[0], per_mass = mass > 0 ? 1 / mass : 0, binomial = ORDER;
    cell->power[0] = mass;
    UNROLL
    for (int k = 2; k <= ORDER; k++) {
        float square = 0;
        UNROLL
        for (int place = 0; place <= 2 * k; place++) {
            int index = k * k + place;
            float row = 0;
            UNROLL
            for (int partner = 0; partner < PARTNERS; partner++)
                if (has_partner(k, place, partner))
                    row += form->weight[index][partner] * (multipole[index + 2 * partner] * per_mass);
            square += row * (multipole[index] * per_mass);
        }
        binomial *= (float)(ORDER + 1 - k) / (float)k;
        cell->power[k - 1] = emphasis(k) * binomial * mass * sqrtf(GREATER(square, 0.0F));
    }
}

/* Averages over a Fibonacci lattice of directions. Runs on the host. */
void power_form_compute(PowerForm *form);

#endif
