/* What a pass over the particles adds up. */
#ifndef GRAVITY_MATH_TALLY_H
#define GRAVITY_MATH_TALLY_H

#include "math/portable.h"

typedef struct {
    double low[3], high[3];            /* bounds; low > high when there are no particles */
    double kinetic, potential, virial; /* sum of m v^2 / 2, m phi / 2 and m a.x */
    double thermal;                    /* sum of m u */
    double angular_momentum[3];
    uint64_t active;
    uint64_t misjudged;    /* active particles whose force has turned out too small for the accuracy in use */
    uint64_t faint;        /* those whose force needs the precise grade (kernel/rounding.h) */
    uint32_t deepest_rung; /* wanted by an active particle; above DEEPEST_RUNG if none is short enough */
    uint32_t non_finite;   /* nonzero if a position or a force is infinite or NaN */
} Tally;

SHARED Tally tally_empty(void)
{
    Tally tally = {
        {DBL_MAX, DBL_MAX, DBL_MAX}, {-DBL_MAX, -DBL_MAX, -DBL_MAX}, 0, 0, 0, 0, {0, 0, 0}, 0, 0, 0, 0, 0};
    return tally;
}

SHARED void tally_merge(Tally *into, const Tally *from)
{
    for (int axis = 0; axis < 3; axis++) {
        into->low[axis] = LESSER(into->low[axis], from->low[axis]);
        into->high[axis] = GREATER(into->high[axis], from->high[axis]);
        into->angular_momentum[axis] += from->angular_momentum[axis];
    }
    into->kinetic += from->kinetic;
    into->potential += from->potential;
    into->virial += from->virial;
    into->thermal += from->thermal;
    into->active += from->active;
    into->misjudged += from->misjudged;
    into->faint += from->faint;
    into->deepest_rung = GREATER(into->deepest_rung, from->deepest_rung);
    into->non_finite |= from->non_finite;
}

#endif
