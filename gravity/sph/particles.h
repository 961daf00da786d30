/* The kernels that take one gas particle or one cell, around the sums over neighbours. */
#ifndef GRAVITY_SPH_PARTICLES_H
#define GRAVITY_SPH_PARTICLES_H

#include "kernel/boxes.h"
#include "kernel/integrate.h"
#include "kernel/order.h"
#include "sph/source.h"

SHARED void gather_gas(const Scene *scene, uint32_t place)
{
    uint32_t to = scene->ties_are_settled ? place : settle_tie(scene, place);
    scene->gas.spare[to] = scene->gas.now[scene->order[place]];
}

SHARED void mark_gas_target(const Scene *scene, uint32_t index)
{
    if (!is_gas(scene, index))
        raise_to(&scene->status->other_families, 1);
    scene->marks[index] =
        is_active_now(scene, index) && is_gas(scene, index) && is_requested(scene, index, index);
}

SHARED void predict_gas(const Scene *scene, uint32_t index)
{
    const GasScene *all = &scene->gas;
    Body site = scene->now.bodies[index];
    const Motion motion = scene->now.motions[index];
    if (motion.id >= all->rule.count) {
        const Body nowhere = {{NO_PLACE, NO_PLACE, NO_PLACE}, 0, 0};
        all->sites[index] = nowhere;
        scene->search.reaches2[index] = 0;
        return;
    }
    const Gas gas = all->now[index];
    const Force gravity = scene->now.forces[index], total = with_pressure(&gravity, &gas);
    Fluid fluid;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        fluid.velocity[axis] = (float)(motion.velocity[axis] + total.acceleration[axis] * (double)gas.lag);
    fluid.volume = gas.density > 0 ? 1 / gas.density : 0;
    fluid.sound_speed = sqrtf(all->sound_per_energy * all->energy_scale * energy_after(&gas, gas.lag));
    fluid.limiter = gas.limiter;
    fluid.correction = gas.correction;
    fluid.rung = all->rule.courant_eta > 0 ? (float)motion.rung : 0;
    all->fluids[index] = fluid;
    site.softening = GREATER(gas.reach * gas.reach, FLT_MIN);
    all->sites[index] = site;
    scene->search.reaches2[index] = site.softening;
}

/* No pile stands for its particles, because they differ. */
SHARED void fill_gas_box(const Scene *scene, uint32_t index)
{
    scene->search.boxes[index] = box_of(scene, index, false);
}

/* Once the reaches have spread. */
SHARED void hide_gasless_box(const Scene *scene, uint32_t index)
{
    Box *box = &scene->search.boxes[index];
    for (int axis = 0; axis < 3 && box->reach2 == 0; axis++)
        box->low[axis] = box->high[axis] = NO_PLACE;
}

SHARED void pack_fluid(const Scene *scene, uint32_t probe)
{
    const Search *search = &scene->search;
    scene->gas.cargo[probe] = scene->gas.fluids[particle_at(search, search->chosen[probe])];
}

SHARED void merge_sums(const Scene *scene, uint32_t probe, int added, int count)
{
    const Search *search = &scene->search;
    const float *answer = ((const Sums *)search->answers)[probe].of;
    float *sums = scene->gas.sums[particle_at(search, search->probes[probe].label)].of;
    for (int sum = 0; sum < count; sum++)
        sums[sum] = sum < added ? sums[sum] + answer[sum] : GREATER(sums[sum], answer[sum]);
}

SHARED void merge_gas_density(const Scene *scene, uint32_t probe)
{
    merge_sums(scene, probe, DENSITY_SUMS, DENSITY_SUMS);
}

SHARED void merge_gas_forces(const Scene *scene, uint32_t probe)
{
    merge_sums(scene, probe, GREATEST_SIGNAL, FORCE_SUMS);
}

/* Balsara's share of compression in the flow, with its speeds in physical terms. */
SHARED float viscosity_limiter(const GasRule *rule, float divergence, float curl, float sound_crossing)
{
    float a = (float)rule->expansion, compression = fabsf(divergence / a + 3 * a * (float)rule->hubble);
    if (!rule->has_balsara)
        return 1;
    return compression > 0 ? compression / (compression + curl / a + 1e-4F * sound_crossing) : 0;
}

SHARED void settle_density(const Scene *scene, uint32_t place)
{
    const GasScene *all = &scene->gas;
    uint32_t index = particle_at(&scene->search, place);
    const Sums sums = all->sums[index];
    Fluid fluid = all->fluids[index];
    Gas gas = all->now[index];
    /* The search went on to the nearest particle elsewhere, which added no weight. Unless there is a least
     * reach, the density is infinite, and the run ends with an error. */
    if (sums.of[SUM_COINCIDENT] >= (float)all->rule.neighbours)
        scene->search.reaches2[index] = least_reach2(&all->rule, &scene->now.bodies[index]);
    float reach2 = scene->search.reaches2[index];
    float per_slope = sums.of[SUM_SLOPE] > FLT_MIN ? 1 / sums.of[SUM_SLOPE] : 0;
    float mean_volume = sums.of[SUM_VOLUME] * per_slope, curl[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        curl[axis] = 3 * sums.of[SUM_CURL_X + axis] * per_slope;
    gas.reach = sqrtf(reach2);
    gas.density = (float)(8 / M_PI) * sums.of[SUM_WEIGHT] / reach2 / gas.reach;
    gas.divergence = 3 * sums.of[SUM_DIVERGENCE] * per_slope;
    gas.correction = mean_volume > 0 && fluid.volume > 0 ? fluid.volume / mean_volume : 1;
    gas.limiter =
        viscosity_limiter(&all->rule, gas.divergence, sqrtf(norm2(curl)), 2 * fluid.sound_speed / gas.reach);
    fluid.volume = 1 / gas.density;
    fluid.limiter = gas.limiter;
    fluid.correction = gas.correction;
    all->now[index] = gas;
    all->fluids[index] = fluid;
    all->sites[index].softening = reach2;
}

/* The least rung whose step, times the rate, is at most 1; RUNG_COUNT if there is none. */
SHARED uint32_t rung_for_rate(double big_step, float rate)
{
    uint32_t rung = 0;
    while (rung < RUNG_COUNT && big_step * rate > (double)(UINT32_C(1) << rung))
        rung++;
    return rung;
}

/* For the balance between processes. Each sampled target stands for those up to the next. */
SHARED void count_gas_work(const Scene *scene, uint32_t place, uint32_t index)
{
    constexpr uint64_t SAMPLING = 32;
    constexpr uint64_t PAIRS_PER_NEIGHBOUR = 64;
    if (scene->accounts && place % SAMPLING == 0)
        add_to_total(&account_of(scene, index)->work,
                     SAMPLING * PAIRS_PER_NEIGHBOUR * scene->gas.rule.neighbours);
}

SHARED void settle_forces(const Scene *scene, uint32_t place)
{
    const GasRule *rule = &scene->gas.rule;
    uint32_t index = particle_at(&scene->search, place);
    const Sums sums = scene->gas.sums[index];
    Gas gas = scene->gas.now[index];
    float a = (float)rule->expansion, scale = scene->gas.energy_scale, energy = energy_after(&gas, gas.lag);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        gas.acceleration[axis] = a * sums.of[SUM_PUSH_X + axis];
    gas.heating = rule->is_isothermal
                      ? 0
                      : (sums.of[SUM_HEATING] + a * energy_source(rule, &gas, energy * scale)) / scale;

    float crossing = 0, cooling = 0;
    if (rule->courant_eta > 0)
        crossing = sums.of[GREATEST_SIGNAL] / (1.25F * rule->courant_eta * gas.reach / 2);
    if (rule->energy_eta > 0 && energy > 0)
        cooling = -gas.heating / (rule->energy_eta * energy);
    uint32_t own = rung_for_rate(scene->rungs.big_step, GREATER(crossing, cooling) / a);
    uint32_t deepest_neighbour = (uint32_t)sums.of[GREATEST_RUNG];
    gas.rung = GREATER(own + RUNG_GAP, deepest_neighbour) - RUNG_GAP;
    scene->gas.now[index] = gas;
    count_gas_work(scene, place, index);
}

#endif
