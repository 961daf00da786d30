/* A gas particle's reach, and the sums for its density and the gradients of its velocity. Include the back
 * end's hood first. */
#ifndef GRAVITY_SPH_DENSITY_H
#define GRAVITY_SPH_DENSITY_H

#include "math/spline.h"

SHARED void add_to_density(const Scene *scene, const Hood *hood, const Fluids *own, Real sums[DENSITY_SUMS])
{
    const Real reach2 = hood->seeker.reach2, per_reach = real_rsqrt(reach2), zero = real_from(0);
    Tour tour;
    for (start_tour(hood, &tour); next_neighbour(scene, hood, &tour);) {
        const Body site = site_at(scene, tour.index);
        Real offset[3], distance2 = offset_to_point(&tour.places, site.position, offset);
        if (!lanes_of(distance2 < reach2))
            continue;
        const Fluid fluid = scene->gas.fluids[tour.index];
        Real mass = real_choose(distance2 < reach2, real_from(site.mass), zero), flow[3];
        Real per_distance = real_rsqrt(real_greater(distance2, real_from(FLT_MIN)));
        Real share = distance2 * per_distance * per_reach, slope = mass * smoothing_slope(share);
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            flow[axis] = (fluid.velocity[axis] - own->velocity[axis]) * (slope * per_distance * per_reach);
        sums[SUM_WEIGHT] += mass * smoothing_weight(share);
        sums[SUM_COINCIDENT] += real_choose(distance2 < FLT_MIN, real_from(1), zero);
        sums[SUM_SLOPE] += slope * share;
        sums[SUM_VOLUME] += slope * share * fluid.volume;
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            int next = (axis + 1) % 3, last = (axis + 2) % 3;
            sums[SUM_DIVERGENCE] += flow[axis] * offset[axis];
            sums[SUM_CURL_X + axis] += offset[next] * flow[last] - offset[last] * flow[next];
        }
    }
}

SHARED Real least_reaches2(const Scene *scene, const Hood *hood)
{
    Real least2 = real_from(0);
    for (int lane = 0; lane < LANE_COUNT && scene->gas.rule.least_smoothing > 0; lane++)
        IN_LANE(least2, lane) =
            least_reach2(&scene->gas.rule, &scene->now.bodies[particle_in_lane(scene, hood, lane)]);
    return least2;
}

/* For visitors, or for particles that kernel/nearest.h has found a reach for. */
SHARED void sum_gas_density(const Scene *scene, uint32_t member)
{
    Hood hood;
    SeekStack stack;
    Patches patches;
    if (!start_hood(&hood, stack, patches, SEEK_IN_ORDER, scene, member))
        return;
    if (!scene->search.visitors) {
        /* A lone gas particle has no forces, whatever its reach. */
        Real found = real_choose(hood.seeker.reach2 < UNBOUNDED, hood.seeker.reach2, real_from(1));
        hood.seeker.reach2 = real_greater(found, least_reaches2(scene, &hood));
        for (int lane = 0; lane < LANE_COUNT && lane < hood.seeker.lane_count; lane++)
            scene->search.reaches2[particle_in_lane(scene, &hood, lane)] = IN_LANE(hood.seeker.reach2, lane);
    }
    const Fluids own = fluids_of_targets(scene, &hood);
    Real sums[DENSITY_SUMS] = {};
    for (bool is_full = true; is_full;) {
        is_full = list_patches(scene, &hood);
        add_to_density(scene, &hood, &own, sums);
    }
    store_sums(scene, &hood, sums, DENSITY_SUMS);
}

/* The value in the given place of each lane's order, from 1 on. It is known to lie between `low` and `high`,
 * and `up_to_high` values are no greater than the second. Each pass counts up to an estimate, and moves a
 * bound. */
SHARED Real select_value(const Real *values, uint32_t count, Scalar place, Real low, Real high,
                         Real up_to_high, Real estimate)
{
    const Real zero = real_from(0), one = real_from(1), beyond = real_from(UNBOUNDED);
    Real below_low = zero;
    while (lanes_of(low < high)) {
        estimate = real_choose((low <= estimate) & (estimate < high), estimate, low);
        Real counted = zero, last = zero, next = beyond;
        for (uint32_t at = 0; at < count; at++) {
            Mask is_counted = values[at] <= estimate;
            counted += real_choose(is_counted, one, zero);
            last = real_greater(last, real_choose(is_counted, values[at], zero));
            next = real_lesser(next, real_choose(is_counted, beyond, values[at]));
        }
        Mask is_open = low < high, is_short = is_open & (counted < place),
             is_enough = is_open & (counted >= place);
        low = real_choose(is_short, next, real_choose(is_enough & (counted == place), last, low));
        high = real_choose(is_enough, last, real_choose(is_short & (counted == place - 1), next, high));
        below_low = real_choose(is_short, counted, below_low);
        up_to_high = real_choose(is_enough, counted, up_to_high);
        estimate = low + (high - low) * (place - SCALAR(0.5) - below_low) / (up_to_high - below_low + 1);
    }
    return high;
}

/* From the listed particles; 0 where they do not tell. */
SHARED Real reach2_among_patches(const Scene *scene, const Hood *hood, Real guess2, Real least2)
{
    constexpr uint32_t MOST_DISTANCES = LANE_COUNT > 1 ? 1024 : 128;
    const Real zero = real_from(0), one = real_from(1);
    const Scalar wanted = (Scalar)scene->search.neighbours;
    Real distances2[MOST_DISTANCES], within = zero, within_least = zero;
    uint32_t count = 0;
    Tour tour;
    for (start_tour(hood, &tour); next_neighbour(scene, hood, &tour); count++) {
        const Body site = site_at(scene, tour.index);
        Real distance2 = distance2_to_point(&tour.places, site.position);
        distances2[LESSER(count, MOST_DISTANCES - 1)] = distance2;
        within += real_choose(distance2 < hood->seeker.reach2, one, zero);
        within_least += real_choose(distance2 < least2, one, zero);
    }
    Real high = real_choose((within >= wanted) & (within_least < wanted), hood->seeker.reach2, zero);
    Real found =
        count > MOST_DISTANCES ? zero : select_value(distances2, count, wanted, zero, high, within, guess2);
    return real_choose(within_least >= wanted, least2, found);
}

SHARED void unsettle(const Scene *scene, uint32_t index)
{
    scene->search.reaches2[index] = UNBOUNDED;
    scene->gas.unsettled[reserve(&scene->status->unsettled_gas, 1)] = index;
}

/* Looks a little beyond the predicted reach, which nearly always holds enough neighbours, so that one walk
 * gives both the reach and the sums. The other targets are listed as unsettled. */
SHARED void measure_gas(const Scene *scene, uint32_t member)
{
    const Scalar margin = SCALAR(1.1);
    Hood hood;
    SeekStack stack;
    Patches patches;
    if (!start_hood(&hood, stack, patches, SEEK_IN_ORDER, scene, member))
        return;
    Seeker *seeker = &hood.seeker;
    const Real guess2 = seeker->reach2, least2 = least_reaches2(scene, &hood);
    seeker->reach2 = real_greater(guess2 * (margin * margin), least2);
    Real found =
        list_patches(scene, &hood) ? real_from(0) : reach2_among_patches(scene, &hood, guess2, least2);
    seeker->reach2 = real_greater(found, real_from(FLT_MIN));
    const Fluids own = fluids_of_targets(scene, &hood);
    Real sums[DENSITY_SUMS] = {};
    add_to_density(scene, &hood, &own, sums);
    store_sums(scene, &hood, sums, DENSITY_SUMS);
    for (int lane = 0; lane < LANE_COUNT && lane < seeker->lane_count; lane++) {
        uint32_t index = particle_in_lane(scene, &hood, lane);
        if (IN_LANE(found, lane) >= FLT_MIN)
            scene->search.reaches2[index] = IN_LANE(found, lane);
        else
            unsettle(scene, index);
    }
}

SHARED void unsettle_near_outline(const Scene *scene, uint32_t first_target)
{
    Seeker seeker;
    SeekStack stack;
    start_seeking(&seeker, stack, SEEK_IN_ORDER, scene->search.outline, scene, first_target);
    seeker.reach2 = real_choose(seeker.reach2 < UNBOUNDED, seeker.reach2, real_from(0));
    for (unsigned lanes = lanes_finding_any(&seeker, scene->search.period); lanes; lanes &= lanes - 1)
        unsettle(scene, particle_at(&scene->search, first_target + (uint32_t)first_lane(lanes)));
}

#endif
