/* The cubic spline that smooths densities, at a share of its reach. */
#ifndef GRAVITY_MATH_SPLINE_H
#define GRAVITY_MATH_SPLINE_H

#include "math/lanes.h"

/* 1 at the centre, and pi / 8 reach^3 in all. */
SHARED Real smoothing_weight(Real share)
{
    Real outer = real_greater(1 - share, real_from(0)), inner = real_greater(1 - 2 * share, real_from(0));
    return 2 * outer * outer * outer - inner * inner * inner;
}

/* How fast the weight falls with the share. */
SHARED Real smoothing_slope(Real share)
{
    Real outer = real_greater(1 - share, real_from(0)), inner = real_greater(1 - 2 * share, real_from(0));
    return 6 * (outer - inner) * (outer + inner);
}

#endif
