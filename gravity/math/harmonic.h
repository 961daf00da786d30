/* The algebra under the expansions: polynomials in the derivatives (dx, dy, dz) that act on harmonic
 * functions. There dz^2 = -dx^2 - dy^2, so only terms dx^a dy^b dz^c with c <= 1 are kept: 2n + 1 of
 * order n. Loops unroll, and the arrays become registers. */
#ifndef GRAVITY_MATH_HARMONIC_H
#define GRAVITY_MATH_HARMONIC_H

#include "math/real.h"
#include "math/tree.h"

/* In the precise grade a product has thousands of terms, which would take a minute to compile for a CPU and
 * run little faster. So there its loops stay rolled, and each file has one copy of the other operators. */
#if defined(PRECISE) && !defined(__CUDACC__)
#define UNROLL_IF_SMALL KEEP_ROLLED
#define INLINE_IF_SMALL static __attribute__((noinline, unused))
#else
#define UNROLL_IF_SMALL UNROLL
#define INLINE_IF_SMALL SHARED
#endif

/* Within an order, terms without dz come first, by rising power of dy. */
SHARED int term(int order, int y_power, int z_power)
{
    return order * order + z_power * (order + 1) + y_power;
}

SHARED int z_power_of(int order, int place)
{
    return place > order;
}

SHARED int y_power_of(int order, int place)
{
    return place > order ? place - order - 1 : place;
}

/* The operator weight * exp(step . d), which moves a function's argument by `step`. */
INLINE_IF_SMALL void translation(const Real step[3], Real weight, Real out[TERMS])
{
    out[0] = weight;
    UNROLL
    for (int n = 1; n <= ORDER; n++) {
        Scalar share = 1 / (Scalar)n;
        Real x = step[0] * share, y = step[1] * share, z = step[2] * share;
        UNROLL
        for (int b = 0; b <= n; b++) {
            Real sum = b < n ? x * out[term(n - 1, b, 0)] : y * out[term(n - 1, b - 1, 0)];
            if (b > 0 && b < n)
                sum += y * out[term(n - 1, b - 1, 0)];
            if (b < n - 1)
                sum -= z * out[term(n - 1, b, 1)];
            if (b > 1)
                sum -= z * out[term(n - 1, b - 2, 1)];
            out[term(n, b, 0)] = sum;
        }
        UNROLL
        for (int b = 0; b < n; b++) {
            Real sum = z * out[term(n - 1, b, 0)];
            if (b < n - 1)
                sum += x * out[term(n - 1, b, 1)];
            if (b > 0)
                sum += y * out[term(n - 1, b - 1, 1)];
            out[term(n, b, 1)] = sum;
        }
    }
}

/* The derivatives of 1 / r at a unit vector, by the recurrence of McMurchie and Davidson. */
INLINE_IF_SMALL void inverse_distance_derivatives(const Real unit[3], Real out[TERMS])
{
    /* table[j][a][b] is dx^a dy^b of (d / r dr)^j (1 / r). */
    Real table[ORDER + 1][ORDER + 1][ORDER + 1];
    Scalar radial = 1;
    UNROLL
    for (int j = 0; j <= ORDER; j++) {
        table[j][0][0] = real_from(radial);
        radial *= (Scalar)(-2 * j - 1);
    }
    UNROLL
    for (int j = ORDER - 1; j >= 0; j--) {
        UNROLL
        for (int a = 0; a <= ORDER - j; a++) {
            if (a > 0)
                table[j][a][0] = unit[0] * table[j + 1][a - 1][0];
            if (a > 1)
                table[j][a][0] += (Scalar)(a - 1) * table[j + 1][a - 2][0];
            UNROLL
            for (int b = 1; b <= ORDER - j - a; b++) {
                table[j][a][b] = unit[1] * table[j + 1][a][b - 1];
                if (b > 1)
                    table[j][a][b] += (Scalar)(b - 1) * table[j + 1][a][b - 2];
            }
        }
    }
    UNROLL
    for (int n = 0; n <= ORDER; n++) {
        UNROLL
        for (int b = 0; b <= n; b++) {
            out[term(n, b, 0)] = table[0][n - b][b];
            if (b < n)
                out[term(n, b, 1)] = unit[2] * table[1][n - 1 - b][b];
        }
    }
}

SHARED Real derivative_at(const Real derivatives[TERMS], int order, int y_power, int z_power)
{
    if (z_power < 2)
        return derivatives[term(order, y_power, z_power)];
    return -(derivatives[term(order, y_power, 0)] + derivatives[term(order, y_power + 2, 0)]);
}

/* What order `k` of the operation adds to the sums of `apply`. */
SHARED void apply_order(const Real operation[TERMS], int k, const Real derivatives[TERMS], int order,
                        Real *sums)
{
    UNROLL
    for (int z_power = 0; z_power < 2; z_power++) {
        UNROLL_IF_SMALL
        for (int y_power = 0; y_power <= k - z_power; y_power++) {
            UNROLL
            for (int place = 0; place <= 2 * order; place++)
                sums[place] += operation[term(k, y_power, z_power)] *
                               derivative_at(derivatives, order + k, y_power_of(order, place) + y_power,
                                             z_power_of(order, place) + z_power);
        }
    }
}

/* Applies `operation` to the function with the given derivatives, and gives the result's derivatives of one
 * order. Of the operation it uses `constant` and the orders from `lowest`. The sums advance side by side, so
 * that none waits for its last addition. */
SHARED void apply(Real constant, const Real operation[TERMS], int lowest, const Real derivatives[TERMS],
                  int order, Real sums[2 * ORDER + 1])
{
    UNROLL
    for (int place = 0; place <= 2 * order; place++)
        sums[place] = constant * derivatives[order * order + place];
    UNROLL_IF_SMALL
    for (int k = lowest; k <= ORDER - order; k++)
        apply_order(operation, k, derivatives, order, sums);
}

/* Adds one term of an order, times `factor`, to a product. */
SHARED void add_term_product(Real product[TERMS], Real value, int order, int y_power, int z_power,
                             const Real factor[TERMS])
{
    UNROLL_IF_SMALL
    for (int k = 0; k <= ORDER - order; k++) {
        UNROLL
        for (int other_z = 0; other_z < 2; other_z++) {
            UNROLL_IF_SMALL
            for (int other_y = 0; other_y <= k - other_z; other_y++) {
                Real part = value * factor[term(k, other_y, other_z)];
                if (z_power + other_z < 2) {
                    product[term(order + k, y_power + other_y, z_power + other_z)] += part;
                } else {
                    product[term(order + k, y_power + other_y, 0)] -= part;
                    product[term(order + k, y_power + other_y + 2, 0)] -= part;
                }
            }
        }
    }
}

/* Adds one order of `terms`, times `factor`, to a product. */
SHARED void add_order_product(Real product[TERMS], const Real terms[TERMS], int order,
                              const Real factor[TERMS])
{
    UNROLL
    for (int z_power = 0; z_power < 2; z_power++) {
        UNROLL_IF_SMALL
        for (int y_power = 0; y_power <= order - z_power; y_power++)
            add_term_product(product, terms[term(order, y_power, z_power)], order, y_power, z_power, factor);
    }
}

#endif
