/* For particles that live in the host's memory, and pass through the device a stretch at a time. */
#ifndef GRAVITY_KERNEL_STRETCH_H
#define GRAVITY_KERNEL_STRETCH_H

#include "kernel/order.h"

SHARED uint32_t first_of_leaf(const Scene *scene, uint32_t leaf)
{
    if (leaf == leaf_count(scene))
        return scene->count;
    return leaf > 0 ? scene->forks[leaf - 1].split : 0;
}

/* How many leaves start before the particle. */
SHARED uint32_t leaves_before(const Scene *scene, int64_t index)
{
    uint32_t low = 0, high = leaf_count(scene);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (first_of_leaf(scene, middle) < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A cell's number is at most twice its first leaf's, or one more than twice its last leaf's. */
SHARED void find_stretch(const Scene *scene, uint32_t number)
{
    const int64_t begin = (int64_t)number * scene->stretch_length, end = begin + scene->stretch_length;
    Stretch stretch;
    stretch.leaves.begin = leaves_before(scene, begin);
    stretch.leaves.end = leaves_before(scene, end);
    stretch.particles.begin = first_of_leaf(scene, stretch.leaves.begin);
    stretch.particles.end = first_of_leaf(scene, stretch.leaves.end);
    stretch.cells.begin = 2 * leaves_before(scene, begin - STRETCH_MARGIN);
    stretch.cells.end = 2 * leaves_before(scene, end + STRETCH_MARGIN) + 1;
    scene->stretches[number] = stretch;
}

/* Passes over the largest idle cells, of which at most two a level can lie in a row. */
SHARED bool has_active_leaf(const Scene *scene, IndexRange particles)
{
    for (uint32_t at = particles.begin; at < particles.end;) {
        uint32_t cell = 0;
        while (scene->nodes[cell].allowance != NOTHING_ACTIVE) {
            if (is_leaf(&scene->tree.cells[cell]))
                return true;
            uint32_t second = scene->tree.cells[cell].link + 1;
            cell = at < scene->nodes[second].first ? second - 1 : second;
        }
        at = scene->nodes[cell].first + scene->tree.cells[cell].count;
    }
    return false;
}

/* The first stays, because it starts a tally afresh. */
SHARED void empty_idle_stretch(const Scene *scene, uint32_t number)
{
    if (number == 0 || cell_count(scene) == 0)
        return;
    IndexRange particles = scene->stretches[number].particles;
    if (!has_active_leaf(scene, particles))
        scene->stretches[number].particles.end = particles.begin;
}

/* This and the next do the work of gather_in_order. Until then an allowance's place holds a particle's index.
 */
SHARED void settle_order(const Scene *scene, uint32_t place)
{
    uint32_t to = scene->ties_are_settled ? place : settle_tie(scene, place);
    scene->spare_keys[to] = scene->keys[place];
    scene->spare_order[to] = scene->order[place];
}

/* Most particles have stayed near their places, and so are in the window. */
SHARED void gather_stretch(const Scene *scene, uint32_t place)
{
    uint32_t from = scene->spare_order[place];
    bool is_in_window = from >= scene->window.begin && from < scene->window.end;
    put_in_place(scene, particle_in(is_in_window ? &scene->now : &scene->whole, from), place);
}

#endif
