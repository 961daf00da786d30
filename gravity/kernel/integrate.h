/* The two halves of a leapfrog step, around the forces. The closing kick is only tried at first, and given
 * with the next command, so that an evaluation can be repeated. */
#ifndef GRAVITY_KERNEL_INTEGRATE_H
#define GRAVITY_KERNEL_INTEGRATE_H

#include "kernel/request.h"

/* Returns the rung wanted, which may be deeper than the one taken. */
SHARED uint32_t kick_and_choose_rung(const Scene *scene, uint32_t index, const Body *body, Motion *motion,
                                     const Force *force)
{
    give_kick(motion, force, &scene->kick);
    uint32_t rung = wanted_rung(body, force, &scene->rungs, scene->kick.active_rung);
    if (scene->rungs.encounter_eta > 0)
        rung = rung_for_encounters(scene->encounter_rates[index], &scene->rungs, rung);
    motion->rung = LESSER(rung, (uint32_t)DEEPEST_RUNG);
    return rung;
}

SHARED void close_step(const Scene *scene, uint32_t index)
{
    if (particle_wants_forces(scene, index))
        kick_and_choose_rung(scene, index, &scene->now.bodies[index], &scene->now.motions[index],
                             &scene->now.forces[index]);
}

SHARED void open_step(const Scene *scene, uint32_t index, Tally *tally)
{
    Body body = scene->now.bodies[index];
    Motion motion = scene->now.motions[index];
    bool closes = scene->owes_kick && particle_wants_forces(scene, index);
    if (closes || is_active(&motion, &scene->opening_kick)) {
        Force force = scene->now.forces[index];
        if (closes)
            kick_and_choose_rung(scene, index, &body, &motion, &force);
        if (is_active(&motion, &scene->opening_kick))
            give_kick(&motion, &force, &scene->opening_kick);
        /* Field by field: a CPU stalls on copying a record whose rung it has just set. */
        Motion kicked = {{motion.velocity[0], motion.velocity[1], motion.velocity[2]},
                         motion.id,
                         motion.softening_notch,
                         motion.rung};
        scene->now.motions[index] = kicked;
    }
    drift(&body, &motion, scene->drift);
    if (scene->period > 0)
        wrap_into_box(&body, scene->period, scene->wrap_limit);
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

SHARED void assess_step(const Scene *scene, uint32_t index, Tally *tally)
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
    uint32_t rung = kick_and_choose_rung(scene, index, &body, &motion, &force);

    const double *position = body.position, *velocity = motion.velocity;
    double mass = body.mass;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        tally->kinetic += 0.5 * mass * velocity[axis] * velocity[axis];
        tally->virial += mass * force.acceleration[axis] * position[axis];
        tally->angular_momentum[axis] +=
            mass * (position[next] * velocity[last] - position[last] * velocity[next]);
    }
    tally->potential += 0.5 * mass * force.potential;
    tally->non_finite |= !isfinite(acceleration2(&force) + force.potential);
    tally->deepest_rung = GREATER(tally->deepest_rung, rung);
    const Force yardstick = yardstick_for(&force, &scene->outlook);
    bool faint = is_faint(&force, &scene->outlook, scene->tolerance);
    tally->misjudged += was_misjudged(scene->allowances[index], &yardstick, scene->error_share) ||
                        (faint && scene->grade == GRADE_STANDARD);
    tally->faint += faint;
    tally->active++;
}

#endif
