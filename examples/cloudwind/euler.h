/* The Euler equations of an ideal gas along one axis: the MUSCL-Hancock scheme with HLLC fluxes. cc and nvcc
 * both compile this, and it uses only operations that IEEE 754 rounds exactly, so they give the same bits. */
#ifndef CLOUDWIND_EULER_H
#define CLOUDWIND_EULER_H

#include <math.h>

#ifdef __CUDACC__
#define PORTABLE static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#else
#define PORTABLE [[gnu::always_inline]] static inline
#define UNROLL _Pragma("GCC unroll 8")
#endif

typedef struct {
    double gamma, heat_capacity; /* the latter is 1 / (gamma - 1) */
    double ratio;                /* the time step over a cell's width */
} Rules;

/* Velocity u and momentum p lie along the axis. */
typedef struct {
    double density, u, v, w, pressure;
} Gas;

/* What is conserved, per volume, or its flux. */
typedef struct {
    double mass, p, q, r, energy;
} Amounts;

/* fmin and fmax mind NaNs, which keeps them out of vector loops. */
PORTABLE double least(double a, double b)
{
    return a < b ? a : b;
}

PORTABLE double most(double a, double b)
{
    return a > b ? a : b;
}

PORTABLE double kinetic_energy(Gas gas)
{
    return 0.5 * gas.density * (gas.u * gas.u + gas.v * gas.v + gas.w * gas.w);
}

PORTABLE Amounts amounts_of(Gas gas, Rules rules)
{
    return (Amounts){gas.density, gas.density * gas.u, gas.density * gas.v, gas.density * gas.w,
                     gas.pressure * rules.heat_capacity + kinetic_energy(gas)};
}

/* `volume` is 1 / mass, which callers need too. */
PORTABLE Gas gas_of(Amounts held, double volume, Rules rules)
{
    Gas gas = {held.mass, held.p * volume, held.q * volume, held.r * volume, 0};
    gas.pressure = (rules.gamma - 1) * (held.energy - kinetic_energy(gas));
    return gas;
}

/* The fastest signal along any axis; NaN unless density and pressure are positive. */
PORTABLE double signal_speed(Amounts held, Rules rules)
{
    double volume = 1 / held.mass;
    Gas gas = gas_of(held, volume, rules);
    double sound = sqrt(held.mass > 0 ? rules.gamma * gas.pressure * volume : -1);
    return most(fabs(gas.u), most(fabs(gas.v), fabs(gas.w))) + sound;
}

/* Half the change across the middle cell, by the monotonized central limiter. */
PORTABLE double half_slope(double before, double here, double after)
{
    double behind = here - before, ahead = after - here;
    double size = least(least(fabs(behind), fabs(ahead)), 0.25 * fabs(after - before));
    return behind * ahead > 0 ? copysign(size, ahead) : 0;
}

PORTABLE Gas gas_plus(Gas gas, double weight, Gas change)
{
    return (Gas){gas.density + weight * change.density, gas.u + weight * change.u, gas.v + weight * change.v,
                 gas.w + weight * change.w, gas.pressure + weight * change.pressure};
}

PORTABLE Gas either(bool first, Gas a, Gas b)
{
    return (Gas){first ? a.density : b.density, first ? a.u : b.u, first ? a.v : b.v, first ? a.w : b.w,
                 first ? a.pressure : b.pressure};
}

typedef struct {
    Gas lower, upper;
} Edges;

/* The gas at a cell's two faces, half a step on. Where that is no gas, the cell is taken as uniform. */
PORTABLE Edges edges_of(Gas before, Gas gas, Gas after, double volume, Rules rules)
{
    Gas slope = {half_slope(before.density, gas.density, after.density), half_slope(before.u, gas.u, after.u),
                 half_slope(before.v, gas.v, after.v), half_slope(before.w, gas.w, after.w),
                 half_slope(before.pressure, gas.pressure, after.pressure)};
    Gas loss = {gas.u * slope.density + gas.density * slope.u, gas.u * slope.u + volume * slope.pressure,
                gas.u * slope.v, gas.u * slope.w,
                gas.u * slope.pressure + rules.gamma * gas.pressure * slope.u};
    Gas later = gas_plus(gas, -rules.ratio, loss);
    bool is_gas = least(later.density - fabs(slope.density), later.pressure - fabs(slope.pressure)) > 0;
    return (Edges){either(is_gas, gas_plus(later, -1, slope), gas),
                   either(is_gas, gas_plus(later, 1, slope), gas)};
}

/* Through a face, from the side of the contact wave on which the face lies. */
PORTABLE Amounts flux_between(Gas left, Gas right, Rules rules)
{
    Gas hotter = either(left.pressure * right.density > right.pressure * left.density, left, right);
    double sound = sqrt(rules.gamma * hotter.pressure / hotter.density);
    double leftmost = least(left.u, right.u) - sound, rightmost = most(left.u, right.u) + sound;
    double swept_left = left.density * (leftmost - left.u),
           swept_right = right.density * (rightmost - right.u);
    /* Reciprocals, because a GPU takes a slow path to divide zero. */
    double contact = (right.pressure - left.pressure + (swept_left * left.u - swept_right * right.u)) *
                     (1 / (swept_left - swept_right));

    bool from_left = contact >= 0;
    Gas gas = either(from_left, left, right);
    double wave = from_left ? leftmost : rightmost, swept = from_left ? swept_left : swept_right;
    double passed = from_left ? least(wave, 0) : most(wave, 0); /* zero in supersonic flow */
    Amounts held = amounts_of(gas, rules);
    double compression = (contact - gas.u) * (1 / (wave - contact));
    double mass_jump = held.mass * compression, mass = held.p + passed * mass_jump;
    double p_jump = (held.mass + mass_jump) * contact - held.p;
    double energy_jump = compression * (held.energy + swept * contact + gas.pressure);
    return (Amounts){mass, held.p * gas.u + gas.pressure + passed * p_jump, mass * gas.v, mass * gas.w,
                     (held.energy + gas.pressure) * gas.u + passed * energy_jump};
}

PORTABLE Amounts updated(Amounts held, Amounts in, Amounts out, Rules rules)
{
    return (Amounts){held.mass + rules.ratio * (in.mass - out.mass), held.p + rules.ratio * (in.p - out.p),
                     held.q + rules.ratio * (in.q - out.q), held.r + rules.ratio * (in.r - out.r),
                     held.energy + rules.ratio * (in.energy - out.energy)};
}

/* A scalar's share of the mass that leaves the middle cell, through its upper face if `upward`. */
PORTABLE double share_at_face(double before, double here, double after, double u, bool upward, Rules rules)
{
    return here + ((upward ? 1 : -1) - rules.ratio * u) * half_slope(before, here, after);
}

#endif
