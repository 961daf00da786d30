/* A Plummer sphere in equilibrium, with G, the mass and the scale radius all 1. */
#ifndef GRAVITY_IC_PLUMMER_H
#define GRAVITY_IC_PLUMMER_H

#include <stdint.h>

/* Depends on nothing but the seed and the id, so particles can be drawn in any order. */
void plummer_draw(uint64_t seed, uint64_t id, double position[3], double velocity[3]);

/* A third of the spacing at the centre: it damps encounters and hardly disturbs the equilibrium. */
double plummer_softening(uint64_t count);

#endif
