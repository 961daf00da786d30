/* The matrix that turns a unit box's moments into the series of its far lattice (math/lattice.h). It comes
 * from an Ewald sum, once, on the host. */
#ifndef GRAVITY_MATH_EWALD_H
#define GRAVITY_MATH_EWALD_H

#include "math/portable.h"

enum { HIGHEST_DEGREE = 22 };

#define SERIES_TERMS(degree) (((degree) + 1) * ((degree) + 2) * ((degree) + 3) / 6)

/* By symmetry a term takes only the moments whose three degrees have the parities of its own. */
#define COUPLINGS_PER_TERM(degree) SERIES_TERMS((degree) / 2)

typedef struct __attribute__((aligned(16))) {
    double weight;
    uint32_t moment;
} Coupling;

int lattice_degree_for(double tolerance);

/* Fills [COUPLINGS_PER_TERM][SERIES_TERMS], padded with zeros, for a series that reaches `half_width` from
 * the centre. */
void ewald_couplings(Coupling *couplings, int degree, double half_width);

#endif
