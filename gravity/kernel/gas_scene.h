/* The part of the scene that only a run with gas uses. */
#ifndef GRAVITY_KERNEL_GAS_SCENE_H
#define GRAVITY_KERNEL_GAS_SCENE_H

#include "math/gas.h"
#include "math/particle.h"

/* A gas particle as its neighbours see it, predicted to the present. */
typedef struct __attribute__((aligned(16))) {
    float velocity[3];
    float volume; /* 1 / density; 0 until there is one */
    float sound_speed, limiter, correction, rung;
} Fluid;

/* A target's sums over its neighbours in one process: those of sph/density.h, or of sph/forces.h. */
enum {
    SUM_CURL_X,
    SUM_CURL_Y,
    SUM_CURL_Z,
    SUM_DIVERGENCE,
    SUM_WEIGHT,
    SUM_SLOPE,
    SUM_VOLUME,
    SUM_COINCIDENT,
    DENSITY_SUMS
};
enum { SUM_PUSH_X, SUM_PUSH_Y, SUM_PUSH_Z, SUM_HEATING, GREATEST_SIGNAL, GREATEST_RUNG, FORCE_SUMS };
typedef struct __attribute__((aligned(16))) {
    float of[DENSITY_SUMS];
} Sums;

/* Neighbours' steps differ by at most 2 to this power. */
enum { RUNG_GAP = 2 };

typedef struct {
    GasRule rule;
    double kick_duration;
    float energy_scale, sound_per_energy; /* see math/gas.h */
    bool has_images;
    double wrap_share; /* of a period; see wrap_into_box */
    Gas *now, *spare;

    /* These hold an item for each particle, during an evaluation. A site has its squared reach in place of a
     * softening. Those of other families lie at NO_PLACE. */
    Body *sites;
    Fluid *fluids;
    uint32_t *unsettled; /* targets that need the general search, in any order */

    Sums *sums;   /* for each particle, or each visitor */
    Fluid *cargo; /* for each probe that is being packed */
} GasScene;

SHARED float least_reach2(const GasRule *rule, const Body *body)
{
    float least = 2 * rule->least_smoothing * body->softening;
    return least * least;
}

/* Beyond every reach: the square of a distance from it is infinite as a float. */
#define NO_PLACE 1e30

#endif
