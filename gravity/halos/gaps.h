/* Squared distances in double precision, from a box or a point that is moved by a shift. Rounding is
 * monotonic, so the bounds hold exactly. */
#ifndef GRAVITY_HALOS_GAPS_H
#define GRAVITY_HALOS_GAPS_H

#include "kernel/search.h"

static inline double length2_of(const double offset[3])
{
    return offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
}

static inline void move_point(const double point[3], const double shift[3], double moved[3])
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        moved[axis] = point[axis] + shift[axis];
}

static inline double between_points2(const double first[3], const double second[3])
{
    return length2_of((double[3]){first[0] - second[0], first[1] - second[1], first[2] - second[2]});
}

static inline double least_between2(const double low[3], const double high[3], const Box *box)
{
    double gaps[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double above = low[axis] - box->high[axis], below = box->low[axis] - high[axis];
        double outside = GREATER(above, below);
        gaps[axis] = (outside + fabs(outside)) / 2; /* a comparison with zero would become a branch */
    }
    return length2_of(gaps);
}

static inline double most_between2(const double low[3], const double high[3], const Box *box)
{
    double spans[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double above = high[axis] - box->low[axis], below = box->high[axis] - low[axis];
        spans[axis] = GREATER(above, below);
    }
    return length2_of(spans);
}

#endif
