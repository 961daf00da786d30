/* The far lattice: all images of a periodic box but the nearest 27, and the background that cancels the mean
 * density. Its field is smooth, so one Chebyshev series spans the box. The terms are T_i(x) T_j(y) T_k(z)
 * with i + j + k up to a degree, in the order of (i, j, k); coordinates run from -1 to 1. */
#ifndef GRAVITY_MATH_LATTICE_H
#define GRAVITY_MATH_LATTICE_H

#include "math/real.h"

/* A lane sums this many particles before the lanes are added up. */
enum { BATCH_DEPTH = 8 };

typedef struct {
    Real place[3][BATCH_DEPTH], mass[BATCH_DEPTH];
} Batch;

/* Weights times T_n and T_(n - 1) of one coordinate. */
typedef struct {
    Real now[BATCH_DEPTH], before[BATCH_DEPTH];
} Recurrence;

SHARED Recurrence recurrence_from(const Real weight[BATCH_DEPTH], const Real place[BATCH_DEPTH])
{
    Recurrence terms;
    UNROLL
    for (int row = 0; row < BATCH_DEPTH; row++) {
        terms.now[row] = weight[row];
        terms.before[row] = weight[row] * place[row];
    }
    return terms;
}

SHARED void raise_degree(Recurrence *terms, const Real place[BATCH_DEPTH])
{
    UNROLL
    for (int row = 0; row < BATCH_DEPTH; row++) {
        Real next = 2 * place[row] * terms->now[row] - terms->before[row];
        terms->before[row] = terms->now[row];
        terms->now[row] = next;
    }
}

/* By pairs, equal masses add up exactly. */
SHARED Real sum_of_rows(const Real rows[BATCH_DEPTH])
{
    return ((rows[0] + rows[1]) + (rows[2] + rows[3])) + ((rows[4] + rows[5]) + (rows[6] + rows[7]));
}

/* The back end defines this: it adds the sum of all lanes to the total. */
SHARED void add_lanes_to(double *total, Real values);

/* A moment is the sum of mass times a term. */
SHARED void add_batch_to_moments(double *moments, int degree, const Batch *batch)
{
    Recurrence x = recurrence_from(batch->mass, batch->place[0]);
    for (int i = 0; i <= degree; i++, raise_degree(&x, batch->place[0])) {
        Recurrence y = recurrence_from(x.now, batch->place[1]);
        for (int j = 0; i + j <= degree; j++, raise_degree(&y, batch->place[1])) {
            Recurrence z = recurrence_from(y.now, batch->place[2]);
            for (int k = 0; i + j + k <= degree; k++, raise_degree(&z, batch->place[2]))
                add_lanes_to(moments++, sum_of_rows(z.now));
        }
    }
}

/* Clenshaw's sum of a series in one coordinate, which takes the coefficients by falling degree. */
typedef struct {
    Real last, before;
} Series;

typedef struct {
    Series value, half_slope;
} Curve;

SHARED Series empty_series(void)
{
    Series series = {real_from(0), real_from(0)};
    return series;
}

SHARED void extend_series(Series *series, Real place, Real coefficient)
{
    Real next = 2 * place * series->last + (coefficient - series->before);
    series->before = series->last;
    series->last = next;
}

SHARED Real value_of(const Series *series, Real place)
{
    return series->last - place * series->before;
}

SHARED void extend_curve(Curve *curve, Real place, Real coefficient)
{
    extend_series(&curve->half_slope, place, curve->value.last);
    extend_series(&curve->value, place, coefficient);
}

SHARED Real slope_of(const Curve *curve, Real place)
{
    return 2 * value_of(&curve->half_slope, place) - curve->value.before;
}

/* `end` is just past the coefficients of the depth; `scale` is the coordinates' change over a unit length. */
SHARED Pull pull_of_series(const Scalar *end, int degree, const Real place[3], Scalar scale)
{
    const Real x = place[0], y = place[1], z = place[2];
    const Curve empty = {empty_series(), empty_series()};
    Curve box = empty;
    Series box_by_y = empty_series(), box_by_z = empty_series();
    for (int i = degree; i >= 0; i--) {
        Curve plane = empty;
        Series plane_by_z = empty_series();
        for (int j = degree - i; j >= 0; j--) {
            Curve line = empty;
            for (int k = degree - i - j; k >= 0; k--)
                extend_curve(&line, z, real_from(*--end));
            extend_curve(&plane, y, value_of(&line.value, z));
            extend_series(&plane_by_z, y, slope_of(&line, z));
        }
        extend_curve(&box, x, value_of(&plane.value, y));
        extend_series(&box_by_y, x, slope_of(&plane, y));
        extend_series(&box_by_z, x, value_of(&plane_by_z, y));
    }
    Pull pull = {{scale * slope_of(&box, x), scale * value_of(&box_by_y, x), scale * value_of(&box_by_z, x)},
                 value_of(&box.value, x)};
    return pull;
}

#endif
