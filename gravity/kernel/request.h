/* Which cells and particles the tree pieces asked forces for. */
#ifndef GRAVITY_KERNEL_REQUEST_H
#define GRAVITY_KERNEL_REQUEST_H

#include "kernel/scene.h"

/* Does a requested range reach any key from that of particle `first` to that of `last`? */
SHARED bool is_requested(const Scene *scene, uint32_t first, uint32_t last)
{
    if (scene->range_count == 1 && scene->ranges[0].begin == 0 && scene->ranges[0].end >= KEY_END)
        return true; /* the usual case, without loading keys */
    uint32_t low = 0, high = scene->range_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (scene->ranges[middle].end > scene->keys[first])
            high = middle;
        else
            low = middle + 1;
    }
    return low < scene->range_count && scene->ranges[low].begin <= scene->keys[last];
}

SHARED bool cell_wants_forces(const Scene *scene, uint32_t cell)
{
    const Node *node = &scene->nodes[cell];
    const uint32_t count = scene->tree.cells[cell].count, last = node->first + count - 1;
    bool in_stage =
        scene->stage.end == 0 || (node->first < scene->stage.end &&
                                  (count > LEAF_CAPACITY ? last : node->first) >= scene->stage.begin);
    return node->allowance != NOTHING_ACTIVE && in_stage && is_requested(scene, node->first, last);
}

SHARED float allowance_of_particle(const Scene *scene, uint32_t rung, const Force *force)
{
    if (!is_active(rung, &scene->kick))
        return NOTHING_ACTIVE;
    return allowance_in_outlook(force, &scene->outlook, scene->error_share);
}

SHARED void set_allowance(const Scene *scene, uint32_t index)
{
    uint32_t rung = scene->notes_rungs ? (uint32_t)scene->allowances[index] : scene->now.motions[index].rung;
    scene->allowances[index] = allowance_of_particle(scene, rung, &scene->now.forces[index]);
}

/* During an evaluation, and without loading the particle. */
SHARED bool is_active_now(const Scene *scene, uint32_t index)
{
    return scene->allowances[index] != NOTHING_ACTIVE;
}

/* The walk starts below the largest cells. They would accept little, and each would wait for its parent. */
SHARED bool is_in_crown(const Cell *cell, uint32_t index)
{
    return cell->count > LARGEST_WALKED || (index == 0 && !is_leaf(cell));
}

SHARED bool particle_wants_forces(const Scene *scene, uint32_t index)
{
    return is_active(scene->now.motions[index].rung, &scene->kick) && is_requested(scene, index, index);
}

/* A stretch is no shorter than a leaf, so that leaves start in all of them. */
SHARED Account *account_of(const Scene *scene, uint32_t index)
{
    return &scene->accounts[index / (scene->count / ACCOUNTS + LEAF_CAPACITY)];
}

/* Once for each finished leaf: each of its `targets` met that many particles and multipoles. */
SHARED void count_work(const Scene *scene, const Cell *leaf, uint64_t targets, uint64_t particles,
                       uint64_t multipoles)
{
    if (!scene->accounts)
        return;
    Account *account = account_of(scene, leaf->link);
    uint64_t evaluations = scene->adds_forces ? 0 : targets;
    add_to_total(&account->evaluations, evaluations);
    add_to_total(&account->work, work_of(evaluations, targets * particles, targets * multipoles));
}

/* Keeps what rounding takes, if the grade is finer than a Force. */
SHARED void add_to_part(float *part, float *remainder, Scalar amount)
{
    Scalar sum = *part + amount;
    if (sizeof sum > sizeof *part)
        sum += *remainder;
    *part = (float)sum;
    *remainder = (float)(sum - *part);
}

SHARED void store_force(const Scene *scene, uint32_t index, const Scalar along[3], Scalar depth, bool adds)
{
    bool has_remainder = sizeof(Scalar) > sizeof(float);
    Force force = {{0, 0, 0}, 0}, remainder = force;
    if (adds)
        force = scene->now.forces[index];
    if (adds && has_remainder)
        remainder = scene->remainders[index];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        add_to_part(&force.acceleration[axis], &remainder.acceleration[axis], along[axis]);
    add_to_part(&force.potential, &remainder.potential, -depth);
    scene->now.forces[index] = force;
    if (has_remainder)
        scene->remainders[index] = remainder;
}

#endif
