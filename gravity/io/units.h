/* The solver's units, in terms of the input's. G = 1 in both, if there is gravity. All are powers of two, so
 * converting loses no bits: divide on the way in and multiply on the way out. */
#ifndef GRAVITY_IO_UNITS_H
#define GRAVITY_IO_UNITS_H

typedef struct {
    double length, mass, time, velocity, acceleration, potential;
} Units;

/* Brings the size and the total mass within a factor of two of 1. Either may be 0. */
Units units_for(double size, double total_mass);
/* Where G is free, a squared speed comes near 1 too, unless it is 0. */
Units units_without_gravity(double size, double total_mass, double speed2);

#endif
