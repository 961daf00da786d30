/* A gas particle's state, and the rule that all gas follows (doc/gas.md). All is in solver units. */
#ifndef GRAVITY_MATH_GAS_H
#define GRAVITY_MATH_GAS_H

#include "math/portable.h"

/* In a run with gas every particle has one, though only those of gas are used. A new particle needs its
 * energy, and zeros. When comoving, lengths and densities are comoving, and rates are to be multiplied by the
 * integral of dt / a, like gravity. */
typedef struct __attribute__((aligned(16))) {
    float acceleration[3]; /* by pressure and viscosity; the Force holds gravity alone */
    float heating;         /* the rate of `energy` */
    float energy;          /* thermal, per unit mass, over energy_scale */
    float lag;             /* how far the velocity and the energy trail the position, in a kick's time */
    float density;
    float reach;      /* twice the smoothing length */
    float divergence; /* of the solver's velocity, a^2 dx/dt; see physical_divergence */
    float limiter;    /* of the viscosity: 0 to 1 */
    float correction; /* of the kernel's gradient: about 1 */
    uint32_t rung;    /* the least that its own conditions and its neighbours allow */
} Gas;

typedef struct {
    uint64_t count; /* the particles with lower ids are gas; 0 for a run without, which ignores the rest */
    uint32_t neighbours; /* 2 to MOST_NEIGHBOURS; without a period, at most `count` unless that is 1 */
    bool lacks_gravity;  /* the conditions' period and background must then be 0 */
    bool is_isothermal, has_balsara;
    double gamma; /* a float would lose the digits of gamma - 1 */
    float alpha, beta;
    float courant_eta, energy_eta; /* 0 turns a condition off; the first also the limiter between rungs */
    float least_smoothing;         /* in softening lengths */
    double period[3];              /* of a box around the origin, with or without gravity; 0 if open */
    double expansion, hubble;      /* a and H where the drift ends: 1 and 0 unless comoving */
} GasRule;

/* The thermal energy is this times Gas.energy, which even expansion therefore leaves as it is. */
static inline double energy_scale(const GasRule *rule)
{
    return rule->is_isothermal ? 1 : pow(rule->expansion, 3 * (1 - rule->gamma));
}

static inline double physical_divergence(const GasRule *rule, const Gas *gas)
{
    return gas->divergence / (rule->expansion * rule->expansion) + 3 * rule->hubble;
}

/* The squared speed of sound, over the thermal energy. */
static inline double sound_per_energy(const GasRule *rule)
{
    return (rule->is_isothermal ? 1.0 : rule->gamma) * (rule->gamma - 1.0);
}

#endif
