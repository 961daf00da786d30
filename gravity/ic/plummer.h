/* A Plummer sphere, with G, the mass and the scale radius all 1. */
#ifndef GRAVITY_IC_PLUMMER_H
#define GRAVITY_IC_PLUMMER_H

#include "ic/random.h"
#include "io/record.h"

/* Sets the position and the velocity. */
void plummer_draw(Random *random, double outer_radius, Record *record);

#endif
