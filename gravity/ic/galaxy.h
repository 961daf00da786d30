/* A disc galaxy near equilibrium, after Hernquist (1993), in kiloparsecs and 1e10 solar masses with G = 1. */
#ifndef GRAVITY_IC_GALAXY_H
#define GRAVITY_IC_GALAXY_H

#include "io/record.h"
#include "math/random.h"

typedef enum { PART_HALO, PART_BULGE, PART_DISC, PART_COUNT } GalaxyPart;

constexpr int GALAXY_RADII = 512;

/* Tables over the radius. */
typedef struct {
    double variances[PART_DISC][GALAXY_RADII]; /* of each component of a spheroid's velocities */
    double depth[GALAXY_RADII];                /* minus the potential */
    double rotation[GALAXY_RADII], radial_spread[GALAXY_RADII], azimuthal_spread[GALAXY_RADII];
} Galaxy;

void galaxy_prepare(Galaxy *galaxy);
double galaxy_mass(GalaxyPart part);
/* Sets the position and the velocity. The disc spins about z. */
void galaxy_draw(const Galaxy *galaxy, GalaxyPart part, Random *random, Record *record);

#endif
