/* The space-filling curve: Morton keys of 21 bits an axis, with 21 finer bits to settle ties. */
#ifndef GRAVITY_MATH_KEY_H
#define GRAVITY_MATH_KEY_H

#include "math/portable.h"

enum { KEY_AXIS_BITS = 21 };
#define KEY_END (UINT64_C(1) << (3 * KEY_AXIS_BITS))

/* The region that the curve fills. */
typedef struct {
    double corner[3];
    double per_side; /* 1 / side */
} Cube;

SHARED bool cubes_equal(const Cube *first, const Cube *second)
{
    return first->per_side == second->per_side && first->corner[0] == second->corner[0] &&
           first->corner[1] == second->corner[1] && first->corner[2] == second->corner[2];
}

/* Keys from `begin` up to, not including, `end`. */
typedef struct {
    uint64_t begin, end;
} KeyRange;

SHARED uint64_t spread_bits(uint64_t bits)
{
    bits &= 0x1fffff;
    bits = (bits | bits << 32) & 0x1f00000000ffff;
    bits = (bits | bits << 16) & 0x1f0000ff0000ff;
    bits = (bits | bits << 8) & 0x100f00f00f00f00f;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
    return (bits | bits << 2) & 0x1249249249249249;
}

SHARED uint64_t morton_key(const Cube *cube, const double position[3], bool fine)
{
    const double steps = (double)(UINT64_C(1) << (2 * KEY_AXIS_BITS));
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        double place = (position[axis] - cube->corner[axis]) * cube->per_side * steps;
        place = GREATER(place, 0.0);
        uint64_t step = (uint64_t)(int64_t)LESSER(place, steps - 1);
        key = key << 1 | spread_bits(fine ? step : step >> KEY_AXIS_BITS);
    }
    return key;
}

#endif
