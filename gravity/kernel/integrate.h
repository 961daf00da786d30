/* The two halves of a leapfrog step, around the forces. The closing kick is only tried at first, and given
 * with the next command, so that an evaluation can be repeated. */
#ifndef GRAVITY_KERNEL_INTEGRATE_H
#define GRAVITY_KERNEL_INTEGRATE_H

#include "kernel/request.h"
#include "kernel/rounding.h"
#include "math/gas_step.h"

/* Where a function takes a Gas, that is NULL for another family. A run without gas has kernels of its own, in
 * which the compiler knows so. */
SHARED bool is_gas(const Scene *scene, uint32_t index)
{
    return scene->now.motions[index].id < scene->gas.rule.count;
}

SHARED Force total_force(const Force *gravity, const Gas *gas)
{
    return gas ? with_pressure(gravity, gas) : *gravity;
}

SHARED void kick_particle(Motion *motion, Gas *gas, const Force *total, const Kick *kick)
{
    give_kick(motion, total, kick);
    if (gas)
        give_heat(gas, kick->duration[motion->rung]);
}

/* Returns the rung wanted, which may be deeper than the one taken. */
SHARED uint32_t kick_and_choose_rung(const Scene *scene, uint32_t index, const Body *body, Motion *motion,
                                     Gas *gas, const Force *total)
{
    kick_particle(motion, gas, total, &scene->kick);
    uint32_t rung = wanted_rung(body, total, &scene->rungs, scene->kick.active_rung);
    if (scene->rungs.encounter_eta > 0)
        rung = rung_for_encounters(scene->encounter_rates[index], &scene->rungs, rung);
    if (gas) {
        gas->lag = 0; /* what is left is the rounding of its drifts, which would pile up over a run */
        rung = GREATER(rung, gas->rung);
    }
    motion->rung = LESSER(rung, (uint32_t)DEEPEST_RUNG);
    return rung;
}

SHARED void close_step_of(const Scene *scene, uint32_t index, Gas *gas)
{
    if (!particle_wants_forces(scene, index))
        return;
    const Force total = total_force(&scene->now.forces[index], gas);
    kick_and_choose_rung(scene, index, &scene->now.bodies[index], &scene->now.motions[index], gas, &total);
}

SHARED void open_step_of(const Scene *scene, uint32_t index, Gas *gas, bool has_gas, Tally *tally)
{
    Body body = scene->now.bodies[index];
    Motion motion = scene->now.motions[index];
    bool closes = scene->owes_kick && particle_wants_forces(scene, index);
    bool wakes = gas && !closes && gas->rung > motion.rung;
    if (closes || wakes || is_active(motion.rung, &scene->opening_kick)) {
        const Force gravity = scene->now.forces[index], total = total_force(&gravity, gas);
        if (closes)
            kick_and_choose_rung(scene, index, &body, &motion, gas, &total);
        if (wakes)
            wake_up(&motion, gas, &total, scene->opening_kick.active_rung);
        if (is_active(motion.rung, &scene->opening_kick))
            kick_particle(&motion, gas, &total, &scene->opening_kick);
        /* Field by field: a CPU stalls on copying a record whose rung it has just set. */
        Motion kicked = {{motion.velocity[0], motion.velocity[1], motion.velocity[2]},
                         motion.id,
                         motion.softening_notch,
                         motion.rung};
        scene->now.motions[index] = kicked;
    }
    if (scene->notes_rungs)
        scene->allowances[index] = (float)motion.rung;
    if (gas)
        drift_gas(gas, scene->drift, scene->gas.kick_duration);
    drift(&body, &motion, scene->drift);
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double period = has_gas ? scene->gas.rule.period[axis] : scene->period;
        if (period > 0)
            wrap_into_box(&body.position[axis], period,
                          has_gas ? period * scene->gas.wrap_share : scene->wrap_limit);
    }
    if (scene->softening.largest_base > 0 && body.softening > 0) {
        if (motion.softening_notch == 0) {
            note_base_softening(&motion, &body, &scene->softening);
            scene->now.motions[index] = motion;
        }
        body.softening = scaled_softening(&motion, &scene->softening);
    }
    scene->now.bodies[index] = body;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        tally->low[axis] = LESSER(tally->low[axis], body.position[axis]);
        tally->high[axis] = GREATER(tally->high[axis], body.position[axis]);
        tally->non_finite |= !isfinite(body.position[axis]);
    }
}

/* Otherwise the pass has changed nothing, and will be repeated. */
SHARED bool has_new_forces(const Scene *scene)
{
    return tree_is_fit(scene, scene->status) && !(scene->status->flags & FLAG_LISTS_FULL);
}

SHARED void assess_step_of(const Scene *scene, uint32_t index, Gas *gas, Tally *tally)
{
    if (!is_active_now(scene, index) || !is_requested(scene, index, index))
        return;
    Body body = scene->now.bodies[index];
    Motion motion = scene->now.motions[index];
    Force force = scene->now.forces[index];
    if (scene->background != 0 && has_new_forces(scene)) {
        /* Unlike a pair's, this energy is all the particle's own, so it needs a second half. */
        tally->potential += 0.5 * body.mass * cancel_background(&force, &body, scene->background);
        scene->now.forces[index] = force;
    }
    const Force total = total_force(&force, gas);
    uint32_t rung = kick_and_choose_rung(scene, index, &body, &motion, gas, &total);

    const double *position = body.position, *velocity = motion.velocity;
    double mass = body.mass;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        tally->kinetic += 0.5 * mass * velocity[axis] * velocity[axis];
        tally->virial += mass * total.acceleration[axis] * position[axis];
        tally->angular_momentum[axis] +=
            mass * (position[next] * velocity[last] - position[last] * velocity[next]);
    }
    tally->potential += 0.5 * mass * force.potential;
    tally->non_finite |= !isfinite(acceleration2(&total) + force.potential);
    if (gas) {
        tally->thermal += mass * scene->gas.energy_scale * gas->energy;
        tally->non_finite |= !isfinite(gas->energy + gas->heating + gas->density);
    }
    tally->deepest_rung = GREATER(tally->deepest_rung, rung);
    const Force yardstick = yardstick_for(&force, &scene->outlook);
    uint32_t faint = count_faint(scene, index, &force);
    tally->misjudged += faint > 0 && scene->grade != GRADE_PRECISE
                            ? faint
                            : was_misjudged(scene->allowances[index], &yardstick, scene->error_share);
    tally->faint += faint;
    tally->active++;
}

SHARED void close_step(const Scene *scene, uint32_t index)
{
    close_step_of(scene, index, NULL);
}

SHARED void open_step(const Scene *scene, uint32_t index, Tally *tally)
{
    open_step_of(scene, index, NULL, false, tally);
}

SHARED void assess_step(const Scene *scene, uint32_t index, Tally *tally)
{
    assess_step_of(scene, index, NULL, tally);
}

SHARED void close_step_with_gas(const Scene *scene, uint32_t index)
{
    close_step_of(scene, index, is_gas(scene, index) ? &scene->gas.now[index] : NULL);
}

SHARED void open_step_with_gas(const Scene *scene, uint32_t index, Tally *tally)
{
    if (!is_gas(scene, index)) {
        open_step_of(scene, index, NULL, true, tally);
        return;
    }
    Gas gas = scene->gas.now[index];
    open_step_of(scene, index, &gas, true, tally);
    scene->gas.now[index] = gas;
}

SHARED void assess_step_with_gas(const Scene *scene, uint32_t index, Tally *tally)
{
    if (is_active_now(scene, index) && is_gas(scene, index)) {
        Gas gas = scene->gas.now[index];
        assess_step_of(scene, index, &gas, tally);
    } else {
        assess_step_of(scene, index, NULL, tally);
    }
    if (scene->gas.rule.lacks_gravity)
        tally->misjudged = tally->faint = 0;
}

#endif
