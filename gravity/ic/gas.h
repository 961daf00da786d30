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

/* A body-centred cubic lattice, with two particles to a cell. A simple cubic one would get the pressure wrong
 * by a factor of two once it is stretched along an axis. */
static inline void place_on_lattice(Record *record, uint64_t id, uint64_t width, double spacing,
                                    const double corner[3])
{
    const uint64_t cell[3] = {id / 2 / width / width, id / 2 / width % width, id / 2 % width};
    for (int axis = 0; axis < 3; axis++)
        record->position[axis] = corner[axis] + ((double)cell[axis] + (id % 2 ? 0.75 : 0.25)) * spacing;
}

#endif
