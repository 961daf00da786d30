/* Loading a different record into each lane. */
#ifndef GRAVITY_CPU_GATHER_H
#define GRAVITY_CPU_GATHER_H

#include "cpu/vector.h"

#include "math/tree.h"

typedef double Doubles __attribute__((vector_size(8 * LANES)));

/* Field i of the result holds Scalar i of each record; `count` is a multiple of LANES. */
SHARED void gather_scalars(const void *const records[LANES], int count, Real *fields)
{
    UNROLL
    for (int field = 0; field < count; field += LANES) {
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            fields[field + lane] = real_load((const Scalar *)records[lane] + field);
        transpose(&fields[field]);
    }
}

#define CENTRE_IN_LANE(axis, lane) ((const Cell *)cells[lane])->centre[axis]

SHARED void offsets_from_cells(const void *const cells[LANES], const double to[3], Real offset[3])
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = __builtin_convertvector(to[axis] - (Doubles){EACH_LANE(CENTRE_IN_LANE, axis)}, Real);
}

#endif
