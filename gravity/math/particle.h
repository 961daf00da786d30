/* A particle's state. The solver works in units with G = 1 in which the system's size and total mass are
 * near 1, so that single precision neither overflows nor underflows. */
#ifndef GRAVITY_MATH_PARTICLE_H
#define GRAVITY_MATH_PARTICLE_H

#include "math/portable.h"

enum { DEEPEST_RUNG = 30, RUNG_COUNT = DEEPEST_RUNG + 1, SOFTENING_NOTCH_BITS = 19 };

/* All that a source of gravity needs. */
typedef struct __attribute__((aligned(16))) {
    double position[3];
    float mass, softening;
} Body;

typedef struct __attribute__((aligned(16))) {
    double velocity[3];
    uint64_t id : 40;                                /* the place in the input file */
    uint64_t softening_notch : SOFTENING_NOTCH_BITS; /* see math/space.h; 0 until it is needed */
    uint64_t rung : 5;
} Motion;

typedef struct __attribute__((aligned(16))) {
    float acceleration[3];
    float potential;
} Force;

/* In double precision, because the square may not fit a float. */
SHARED double acceleration2(const Force *force)
{
    double x = force->acceleration[0], y = force->acceleration[1], z = force->acceleration[2];
    return x * x + y * y + z * z;
}

/* A particle in transit. The engine keeps each part in an array of its own. */
typedef struct {
    Body body;
    Motion motion;
    Force force;
} Particle;

#endif
