/* For steps from the dynamical time: each active particle's greatest (m + M) / r^3, over the particles nearby
 * and the cells beyond. Only the rung counts, so the search passes over whatever cannot deepen it, and the
 * rate that it finds may be a lesser one that needs the same rung. */
#ifndef GRAVITY_KERNEL_ENCOUNTER_H
#define GRAVITY_KERNEL_ENCOUNTER_H

#include "kernel/request.h"
#include "math/pair.h"

/* A cell acts as a point beyond this many radii, as it does in ChaNGa at its default opening angle. */
#define RADII_TO_POINT 1.65F

typedef struct {
    uint32_t index;
    float harmless; /* the greatest rate that its rung so far can follow */
} Encounterer;

SHARED void note_rate(const Scene *scene, Encounterer *particle, float rate)
{
    uint32_t rung = rung_for_encounters(rate, &scene->rungs, scene->kick.active_rung);
    double frequency = scene->rungs.encounter_eta * (double)(UINT32_C(1) << rung) / scene->rungs.big_step;
    scene->encounter_rates[particle->index] = rate;
    particle->harmless = GREATER(rate, (float)LESSER(frequency * frequency, FLT_MAX));
}

/* Softening can only lower a rate, so most sources are done without it. */
SHARED void meet(const Scene *scene, Encounterer *particle, const Body *target, float distance, float mass,
                 float softening)
{
    mass += target->mass;
    if (mass <= particle->harmless * distance * distance * distance || distance == 0)
        return;
    float rate = size_of_pull(distance, mass, target->softening + softening) / distance;
    if (rate > particle->harmless)
        note_rate(scene, particle, rate);
}

/* The nearer child comes off the stack first. Returns the new depth. */
SHARED uint32_t push_children(uint32_t *stack, uint32_t depth, const Forest *forest, const Cell *cell,
                              const double point[3])
{
    const Cell *children = &forest->cells[cell->link];
    uint32_t nearer =
        distance2_between(point, children[1].centre) < distance2_between(point, children[0].centre);
    stack[depth] = cell->link + 1 - nearer;
    stack[depth + 1] = cell->link + nearer;
    return depth + 2;
}

SHARED void search_for_particle(const Scene *scene, Encounterer *particle, uint32_t top)
{
    const Forest *forest = &scene->sources;
    const Body *target = &scene->now.bodies[particle->index];
    uint32_t stack[MOST_LEVELS + 1], depth = 0;
    stack[depth++] = top;
    while (depth > 0) {
        const Cell *cell = &forest->cells[stack[--depth]];
        float distance = distance_between(target->position, cell->centre), gap = distance - cell->radius;
        if (target->mass + cell->power[0] <= particle->harmless * gap * gap * gap ||
            distance + cell->radius == 0)
            continue;
        if (distance > RADII_TO_POINT * cell->radius || cell->link == NOWHERE) {
            meet(scene, particle, target, distance, cell->power[0], cell->softening);
        } else if (is_leaf(cell)) {
            for (uint32_t index = cell->link; index < cell->link + cell->count; index++) {
                const Body *source = &forest->bodies[index];
                meet(scene, particle, target, distance_between(target->position, source->position),
                     source->mass, source->softening);
            }
        } else {
            depth = push_children(stack, depth, forest, cell, target->position);
        }
    }
}

typedef struct {
    Encounterer particles[LEAF_CAPACITY];
    uint32_t count;
    float heaviest, least_harmless;
} Encounterers;

/* The leaf's particles go down the tree together, and part at cells that are small or far. */
SHARED void search_for_leaf(const Scene *scene, const Cell *leaf, Encounterers *group, uint32_t root)
{
    uint32_t stack[MOST_LEVELS + 1], depth = 0;
    stack[depth++] = root;
    while (depth > 0) {
        uint32_t top = stack[--depth];
        const Cell *cell = &scene->sources.cells[top];
        float distance = distance_between(leaf->centre, cell->centre) - leaf->radius;
        float gap = distance - cell->radius;
        if (group->heaviest + cell->power[0] <= group->least_harmless * gap * gap * gap)
            continue;
        if (distance <= RADII_TO_POINT * cell->radius && cell->radius > leaf->radius && !is_leaf(cell) &&
            cell->link != NOWHERE) {
            depth = push_children(stack, depth, &scene->sources, cell, leaf->centre);
            continue;
        }
        /* A cell that all take as a point is often too weak as one. */
        if (distance > RADII_TO_POINT * cell->radius &&
            group->heaviest + cell->power[0] <= group->least_harmless * distance * distance * distance)
            continue;
        group->least_harmless = FLT_MAX;
        for (uint32_t member = 0; member < group->count; member++) {
            search_for_particle(scene, &group->particles[member], top);
            group->least_harmless = LESSER(group->least_harmless, group->particles[member].harmless);
        }
    }
}

/* For each cell, with each pass of gravity, over the same sources. */
SHARED void find_encounter_rate(const Scene *scene, uint32_t cell)
{
    if (cell >= cell_count(scene) || !is_leaf(&scene->tree.cells[cell]) || !cell_wants_forces(scene, cell))
        return;
    const Cell *leaf = &scene->tree.cells[cell];
    Encounterers group;
    group.count = 0;
    group.heaviest = 0;
    group.least_harmless = FLT_MAX;
    for (uint32_t index = leaf->link; index < leaf->link + leaf->count; index++) {
        if (!is_active_now(scene, index))
            continue;
        Encounterer *particle = &group.particles[group.count++];
        particle->index = index;
        note_rate(scene, particle, scene->adds_forces ? scene->encounter_rates[index] : 0);
        group.heaviest = GREATER(group.heaviest, scene->now.bodies[index].mass);
        group.least_harmless = LESSER(group.least_harmless, particle->harmless);
    }
    for (uint32_t root = 0; root < scene->sources.root_count; root++)
        search_for_leaf(scene, leaf, &group, root);
}

#endif
