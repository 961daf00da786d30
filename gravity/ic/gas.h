/* What the initial conditions for gas share. They are for the default gas parameters. */
#ifndef GRAVITY_IC_GAS_H
#define GRAVITY_IC_GAS_H

#include "ic/generator.h"

#include <math.h>

/* With a gas constant and a molecular weight of 1, the temperature is the pressure over the density. */
static inline void fill_with_gas(Record *record, double mass, double density, double pressure)
{
    record->traits.mass = (float)mass;
    record->traits.others[GAS_DENSITY] = (float)density;
    record->traits.others[GAS_TEMPERATURE] = (float)(pressure / density);
}

/* Puts particle `id` in the middle of its cell, in a cubic lattice that starts at `corner`. */
static inline void place_on_lattice(Record *record, uint64_t id, uint64_t width, double spacing,
                                    const double corner[3])
{
    const uint64_t cell[3] = {id / width / width, id / width % width, id % width};
    for (int axis = 0; axis < 3; axis++)
        record->position[axis] = corner[axis] + ((double)cell[axis] + 0.5) * spacing;
}

#endif
