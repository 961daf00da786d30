/* Pressure and viscosity between gas particles (doc/gas.md). Each target sums its pairs itself, both those in
 * its own reach and those whose reach it is in. Include the back end's hood first. */
#ifndef GRAVITY_SPH_FORCES_H
#define GRAVITY_SPH_FORCES_H

#include "math/spline.h"

/* The fall of a particle's kernel with distance, times its correction and a mass. The grouping keeps each
 * product in a float's range. */
SHARED Real kernel_slope(Real distance, Real per_reach, Real correction, Real mass)
{
    Real per_reach2 = per_reach * per_reach;
    return smoothing_slope(distance * per_reach) * (mass * per_reach2) * (correction * per_reach2);
}

SHARED void summon(Gas *sleeper, Real rungs, unsigned lanes)
{
    for (int lane = 0; lane < LANE_COUNT; lane++)
        if (lanes >> lane & 1)
            raise_to(&sleeper->rung, (uint32_t)IN_LANE(rungs, lane) - RUNG_GAP);
}

SHARED void add_to_forces(const Scene *scene, const Hood *hood, const Fluids *own, Real sums[FORCE_SUMS])
{
    const GasRule *rule = &scene->gas.rule;
    const Scalar per_a = (Scalar)(1 / rule->expansion),
                 hubble_flow = (Scalar)(rule->expansion * rule->hubble);
    const Scalar per_gamma = rule->is_isothermal ? 1 : 1 / (Scalar)rule->gamma;
    const Real reach2 = hood->seeker.reach2, per_reach = real_rsqrt(reach2), zero = real_from(0);
    const Real own_stiffness = per_gamma * own->sound_speed * own->sound_speed; /* pressure / density */
    Tour tour;
    for (start_tour(hood, &tour); next_neighbour(scene, hood, &tour);) {
        const Body site = site_at(scene, tour.index);
        const Fluid other = scene->gas.fluids[tour.index];
        Real offset[3], distance2 = offset_to_point(&tour.places, site.position, offset);
        /* The last neighbour is exactly at the reach. It exerts no force, and rounding must not decide
         * whether it shortens the step. */
        Mask is_near = distance2 < SCALAR(0.99999) * real_greater(reach2, real_from(site.softening));
        Real per_distance = real_rsqrt(real_greater(distance2, real_from(FLT_MIN)));
        Real distance = distance2 * per_distance, parting = zero;
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            parting += (other.velocity[axis] - own->velocity[axis]) * offset[axis];
        parting *= per_distance * per_a;
        Real closing = real_greater(-parting - hubble_flow * distance, zero);

        Real mass = real_choose(is_near, real_from((Scalar)(4 / M_PI) * site.mass), zero);
        Real slope =
            kernel_slope(distance, per_reach, own->correction, mass) +
            kernel_slope(distance, real_rsqrt(real_from(site.softening)), real_from(other.correction), mass);
        Real sounds = own->sound_speed + other.sound_speed;
        Real viscous_speed = rule->alpha * sounds + SCALAR(1.5) * rule->beta * closing;
        Real viscosity = SCALAR(0.5) * (own->limiter + other.limiter) * viscous_speed * closing *
                         (own->volume * (other.volume / (own->volume + other.volume)));
        Real own_pressure = own_stiffness * other.volume;
        Real other_pressure = per_gamma * other.sound_speed * other.sound_speed * own->volume;

        Real push = (own_pressure + other_pressure + viscosity) * slope;
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            sums[SUM_PUSH_X + axis] -= push * (offset[axis] * per_distance);
        sums[SUM_HEATING] += (SCALAR(0.5) * viscosity * closing - own_pressure * parting) * slope;
        Real signal = SCALAR(0.625) * sounds + SCALAR(0.375) * viscous_speed;
        sums[GREATEST_SIGNAL] = real_greater(sums[GREATEST_SIGNAL], real_choose(is_near, signal, zero));
        sums[GREATEST_RUNG] =
            real_greater(sums[GREATEST_RUNG], real_choose(is_near, real_from(other.rung), zero));
        unsigned summoners = lanes_of(is_near & (own->rung > other.rung + (Scalar)RUNG_GAP));
        if (summoners)
            summon(&scene->gas.now[tour.index], own->rung, summoners);
    }
}

SHARED void sum_gas_forces(const Scene *scene, uint32_t member)
{
    Hood hood;
    SeekStack stack;
    Patches patches;
    if (!start_hood(&hood, stack, patches, SEEK_MUTUAL, scene, member))
        return;
    const Fluids own = fluids_of_targets(scene, &hood);
    Real sums[FORCE_SUMS] = {};
    for (bool is_full = true; is_full;) {
        is_full = list_patches(scene, &hood);
        add_to_forces(scene, &hood, &own, sums);
    }
    store_sums(scene, &hood, sums, FORCE_SUMS);
}

#endif
