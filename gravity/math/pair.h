/* Gravity between two particles. `offset` points from the target to the source. */
#ifndef GRAVITY_MATH_PAIR_H
#define GRAVITY_MATH_PAIR_H

#include "math/real.h"

/* Offsets from a leaf's centre are rounded relative to its radius. That would blur a pair much closer than
 * the radius, so such a pair takes its offset from the positions themselves. */
SHARED float blur_distance(float leaf_radius)
{
    return leaf_radius * (1.0F / 512);
}

/* Beyond this distance, a source is neither softened nor blurred for any particle of the leaf. */
SHARED Real close_distance(Real source_softening, float leaf_softening, float leaf_radius)
{
    Real reach = source_softening + leaf_softening, blur = real_from(blur_distance(leaf_radius));
    return real_choose(reach > blur, reach, blur);
}

SHARED void add_pull(Pull *pull, const Real offset[3], Real depth, Real per_offset)
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        pull->along[axis] += per_offset * offset[axis];
    pull->depth += depth;
}

/* For pairs beyond the sum of their softening lengths; `inverse` is 1 / distance. */
SHARED void add_newtonian_pull(Pull *pull, const Real offset[3], Real inverse, Real mass)
{
    Real depth = mass * inverse;
    add_pull(pull, offset, depth, depth * (inverse * inverse));
}

/* For any pair: the cubic spline of Hernquist and Katz (1989), Newtonian from `reach`, the sum of the two
 * softening lengths. Coincident particles do not interact. */
SHARED void add_softened_pull(Pull *pull, const Real offset[3], Real mass, Real reach)
{
    Real zero = real_from(0);
    /* A pair too close for its square must overflow, which the engine reports, and not vanish. */
    Mask apart = (offset[0] != 0) | (offset[1] != 0) | (offset[2] != 0);
    Real distance2 = real_norm2(offset) + FLT_MIN;
    Real inverse = real_rsqrt(distance2), per_h = 2 * real_rsqrt(reach * reach);
    Real u = distance2 * inverse * per_h, u2 = u * u;
    /* The mass comes first, so that no product overflows before the result does. */
    Real point_depth = mass * inverse, point_force = point_depth * (inverse * inverse);
    Real soft_depth = mass * per_h, soft_force = soft_depth * (per_h * per_h);

    Real core_depth =
        soft_depth * (SCALAR(1.4) + u2 * (SCALAR(-2.0 / 3) + u2 * (SCALAR(0.3) - SCALAR(0.1) * u)));
    Real core_force = soft_force * (SCALAR(4.0 / 3) + u2 * (SCALAR(-1.2) + SCALAR(0.5) * u));
    Real shell_depth =
        soft_depth *
            (SCALAR(1.6) + u2 * (SCALAR(-4.0 / 3) + u * (1 + u * (SCALAR(-0.3) + u * SCALAR(1.0 / 30))))) -
        point_depth * SCALAR(1.0 / 15);
    Real shell_force = soft_force * (SCALAR(8.0 / 3) + u * (-3 + u * (SCALAR(1.2) - u * SCALAR(1.0 / 6)))) -
                       point_force * SCALAR(1.0 / 15);

    /* With no softening u is infinite or NaN, and both comparisons fail. */
    Real depth = real_choose(u < 2, real_choose(u < 1, core_depth, shell_depth), point_depth);
    Real force = real_choose(u < 2, real_choose(u < 1, core_force, shell_force), point_force);
    add_pull(pull, offset, real_choose(apart, depth, zero), real_choose(apart, force, zero));
}

#ifndef LANES
SHARED float size_of_pull(float distance, float mass, float reach)
{
    const Real offset[3] = {distance, 0, 0};
    Pull pull = pull_none();
    add_softened_pull(&pull, offset, mass, reach);
    return (float)pull.along[0];
}
#endif

#endif
