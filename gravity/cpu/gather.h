/* Loading a different record into each lane. */
#ifndef GRAVITY_CPU_GATHER_H
#define GRAVITY_CPU_GATHER_H

#include "cpu/vector.h"

#include "math/tree.h"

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

typedef double Double4 __attribute__((vector_size(4 * sizeof(double))));
typedef int64_t Long4 __attribute__((vector_size(sizeof(Double4))));
typedef float Float4 __attribute__((vector_size(4 * sizeof(float))));
typedef float Float8 __attribute__((vector_size(sizeof(Double4))));
typedef int32_t Int8 __attribute__((vector_size(sizeof(Double4))));

SHARED void transpose_doubles(Double4 rows[4])
{
    Double4 pairs[4];
    UNROLL
    for (int row = 0; row < 4; row += 2) {
        pairs[row] = SHUFFLE(Long4, rows[row], rows[row + 1], 0, 4, 2, 6);
        pairs[row + 1] = SHUFFLE(Long4, rows[row], rows[row + 1], 1, 5, 3, 7);
    }
    UNROLL
    for (int row = 0; row < 2; row++) {
        rows[row] = SHUFFLE(Long4, pairs[row], pairs[row + 2], 0, 1, 4, 5);
        rows[row + 2] = SHUFFLE(Long4, pairs[row], pairs[row + 2], 2, 3, 6, 7);
    }
}

/* A Body and a Cell both start with a position and two floats. */
typedef struct {
    Real offset[3];
    Real size; /* a body's mass, or a cell's radius */
    Real softening;
} Heads;

static_assert(offsetof(Body, mass) == 24 && offsetof(Body, softening) == 28, "a body is one row");
static_assert(offsetof(Cell, radius) == 24 && offsetof(Cell, softening) == 28, "a cell starts like a body");

/* The offsets lead from `origin` to the records. */
SHARED Heads gather_heads(const void *const records[LANES], const double origin[3])
{
    Scalar4 offset[3][QUADS], size[QUADS], softening[QUADS];
    UNROLL
    for (int quad = 0; quad < QUADS; quad++) {
        Double4 rows[4];
        UNROLL
        for (int row = 0; row < 4; row++)
            memcpy(&rows[row], records[(4 * quad + row) % LANES], sizeof(Double4));
        transpose_doubles(rows);
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            offset[axis][quad] = __builtin_convertvector(rows[axis] - origin[axis], Scalar4);
        Float8 rest = SHUFFLE(Int8, (Float8)rows[3], (Float8)rows[3], 0, 2, 4, 6, 1, 3, 5, 7);
        Float4 halves[2];
        memcpy(halves, &rest, sizeof rest);
        size[quad] = __builtin_convertvector(halves[0], Scalar4);
        softening[quad] = __builtin_convertvector(halves[1], Scalar4);
    }
    return (Heads){{join(offset[0]), join(offset[1]), join(offset[2])}, join(size), join(softening)};
}

#endif
