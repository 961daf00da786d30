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
    return node->allowance != NOTHING_ACTIVE &&
           is_requested(scene, node->first, node->first + scene->tree.cells[cell].count - 1);
}

SHARED bool particle_wants_forces(const Scene *scene, uint32_t index)
{
    return is_active(&scene->now.motions[index], &scene->kick) && is_requested(scene, index, index);
}

SHARED void store_force(const Scene *scene, uint32_t index, const float along[3], float depth, bool adds)
{
    Force force = {{0, 0, 0}, 0};
    if (adds)
        force = scene->now.forces[index];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        force.acceleration[axis] += along[axis];
    force.potential -= depth;
    scene->now.forces[index] = force;
}

#endif
