/* The displacements that give a lattice in a periodic unit cube a Gaussian random density. */
#ifndef GRAVITY_IC_FIELD_H
#define GRAVITY_IC_FIELD_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int side;
    uint64_t seed; /* a wave's phase and strength depend on this and its wave vector, not on the side */
    const double *rms_contrasts; /* of the waves with each squared number of cycles, up to 3 (side / 2)^2 */
    bool fixes_amplitudes;       /* at their rms values */
    float *components[3];
} DisplacementField;

/* Fills in the components, with the same bits for any number of threads. */
void displacements_realise(DisplacementField *field);
void displacements_free(DisplacementField *field);
/* Gives the lattice point, in a cube about the origin, and its displacement. The last axis runs fastest. */
void displacement_of(const DisplacementField *field, uint64_t id, double point[3], double displacement[3]);

#endif
