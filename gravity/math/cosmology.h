/* The expansion of the background universe. Without `comoving`, a stays at 1 and time passes plainly. */
#ifndef GRAVITY_MATH_COSMOLOGY_H
#define GRAVITY_MATH_COSMOLOGY_H

/* The densities are today's, over the critical one. Curvature makes up the rest. */
typedef struct {
    bool comoving;
    double hubble; /* its unit sets that of every time below */
    double matter, radiation, quintessence, lambda;
} Cosmology;

typedef struct {
    double expansion; /* a */
    double rate;      /* da/dt over H0 */
} Epoch;

/* What a stretch of time comes to. */
typedef struct {
    Epoch end;
    double kick, drift; /* the integrals of dt / a and dt / a^2 */
} Passage;

/* These two are for a universe that is still expanding. The age is NaN if it did not get there from a big
 * bang. */
Epoch cosmology_epoch(const Cosmology *cosmology, double expansion);
double cosmology_age(const Cosmology *cosmology, double expansion);

/* The duration may be negative. All is NaN if the universe ends on the way. */
Passage cosmology_advance(const Cosmology *cosmology, Epoch from, double duration);

/* Of matter, in comoving units with G = 1. */
double cosmology_mean_density(const Cosmology *cosmology);

#endif
