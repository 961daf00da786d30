/* For steps from the dynamical time: each active particle's greatest (m + M) / r^3, over the particles nearby
 * and the cells beyond. Only the greatest counts, so the search passes over most of the tree. */
#ifndef GRAVITY_KERNEL_ENCOUNTER_H
#define GRAVITY_KERNEL_ENCOUNTER_H

#include "kernel/request.h"
#include "math/pair.h"

/* A cell acts as a point beyond this many radii, as it does in ChaNGa at its default opening angle. */
#define RADII_TO_POINT 1.65F

/* Softening can only lower a rate, so most sources are done without it. */
SHARED float greater_rate(float greatest, const Body *target, float distance, float mass, float softening)
{
    mass += target->mass;
    if (distance == 0 || mass <= greatest * distance * distance * distance)
        return greatest;
    const Real offset[3] = {distance, 0, 0};
    Pull pull = pull_none();
    add_softened_pull(&pull, offset, mass, target->softening + softening);
    float rate = (float)(pull.along[0] / distance);
    return GREATER(greatest, rate);
}

SHARED float distance_to(const Body *target, const double point[3])
{
    return sqrtf(distance2_between(target->position, point));
}

SHARED float search_tree(float greatest, const Body *target, const Forest *forest, uint32_t root)
{
    uint32_t stack[MOST_LEVELS + 1], depth = 0;
    stack[depth++] = root;
    while (depth > 0) {
        const Cell *cell = &forest->cells[stack[--depth]];
        float distance = distance_to(target, cell->centre), gap = distance - cell->radius;
        if (target->mass + cell->power[0] <= greatest * gap * gap * gap || distance + cell->radius == 0)
            continue;
        if (distance > RADII_TO_POINT * cell->radius || cell->link == NOWHERE) {
            greatest = greater_rate(greatest, target, distance, cell->power[0], cell->softening);
        } else if (is_leaf(cell)) {
            for (uint32_t index = cell->link; index < cell->link + cell->count; index++) {
                const Body *source = &forest->bodies[index];
                greatest = greater_rate(greatest, target, distance_to(target, source->position), source->mass,
                                        source->softening);
            }
        } else {
            const Cell *children = &forest->cells[cell->link];
            uint32_t nearer = distance2_between(target->position, children[1].centre) <
                              distance2_between(target->position, children[0].centre);
            stack[depth++] = cell->link + 1 - nearer;
            stack[depth++] = cell->link + nearer;
        }
    }
    return greatest;
}

/* With each pass of gravity, over the same sources. */
SHARED void find_encounter_rate(const Scene *scene, uint32_t index)
{
    if (cell_count(scene) == 0 || !is_active_now(scene, index))
        return;
    const Body target = scene->now.bodies[index];
    float greatest = scene->adds_forces ? scene->encounter_rates[index] : 0;
    for (uint32_t root = 0; root < scene->sources.root_count; root++)
        greatest = search_tree(greatest, &target, &scene->sources, root);
    scene->encounter_rates[index] = greatest;
}

#endif
