/* The multipole power P_k: the root mean square over directions of a multipole's order k, scaled so that a
 * mass m at distance x has m x^k. It is a quadratic form in the terms of that order. */
#ifndef GRAVITY_MATH_POWER_H
#define GRAVITY_MATH_POWER_H

#include "math/harmonic.h"

/* By symmetry a term meets only those 0, 2, 4 ... places on that have its power of dz. */
enum { PARTNERS = PRECISE_ORDER / 2 + 1 };

/* Serves every grade, because a lower one's terms come first. */
typedef struct PowerForm {
    float weight[TERMS_OF(PRECISE_ORDER)][PARTNERS];
} PowerForm;

SHARED bool has_partner(int order, int place, int partner)
{
    return place + 2 * partner <= (z_power_of(order, place) ? 2 * order : order);
}

SHARED Scalar relative_power(const PowerForm *form, const Scalar multipole[TERMS], int order, Scalar per_mass)
{
    Scalar square = 0;
    UNROLL
    for (int place = 0; place <= 2 * order; place++) {
        int index = order * order + place;
        Scalar row = 0;
        UNROLL
        for (int partner = 0; partner < PARTNERS; partner++)
            if (has_partner(order, place, partner))
                row += form->weight[index][partner] * (multipole[index + 2 * partner] * per_mass);
        square += row * (multipole[index] * per_mass);
    }
    return square_root(GREATER(square, 0));
}

/* Only the even orders count. They hold the cell's shape, whose errors add up from cell to cell; the odd ones
 * hold mostly noise, and any mass that makes them large makes the even ones large too. */
SHARED void set_powers(Cell *cell, const PowerForm *form, const Scalar multipole[TERMS])
{
    Scalar mass = multipole[0], per_mass = mass > 0 ? 1 / mass : 0, binomial = 1;
    UNROLL
    for (int slot = 0; slot < POWERS; slot++)
        cell->power[slot] = slot == 0 ? (float)mass : 0;
    UNROLL
    for (int k = 2; k <= ORDER; k += 2) {
        binomial *= (Scalar)((ORDER + 2 - k) * (ORDER + 1 - k)) / (Scalar)(k * (k - 1));
        cell->power[k / 2] =
            (float)(emphasis(k) * binomial * mass * relative_power(form, multipole, k, per_mass));
    }
}

/* Averages over a Fibonacci lattice of directions. Runs on the host. */
void power_form_compute(PowerForm *form);

#endif
