/* The upward pass: each cell's bounds, centre, radius, allowance and multipole. */
#ifndef GRAVITY_KERNEL_SUMMARISE_H
#define GRAVITY_KERNEL_SUMMARISE_H

#include "kernel/scene.h"
#include "math/expansion.h"
#include "math/power.h"

/* Weighing offsets from the low corner keeps the centre of coincident particles exact. */
SHARED void set_centre(Cell *cell, const Node *node, const double moment[3], double mass)
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        cell->centre[axis] =
            node->low[axis] + (mass > 0 ? moment[axis] / mass : (node->high[axis] - node->low[axis]) / 2);
}

/* Only coincident particles may have no radius, even where squares underflow. */
SHARED void set_radius(Cell *cell, const Node *node, float radius)
{
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        float half_side = (float)((node->high[axis] - node->low[axis]) / 2);
        radius = GREATER(radius, half_side);
    }
    cell->radius = radius;
}

SHARED void offset_in_radii(const double from[3], const Cell *cell, float unit, float offset[3])
{
    offset_between(from, cell->centre, offset);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        offset[axis] *= unit;
}

SHARED void store_summary(const Scene *scene, uint32_t index, Cell *cell, const Node *node,
                          const float multipole[TERMS])
{
    Moments moments = {{multipole[0]}};
    UNROLL
    for (int term_index = 1 + DIPOLE_TERMS; term_index < TERMS; term_index++)
        moments.value[moment_slot(term_index)] = multipole[term_index];
    set_powers(cell, scene->power_form, multipole);
    scene->tree.moments[index] = moments;
    scene->tree.cells[index] = *cell;
    scene->nodes[index] = *node;
}

SHARED void measure_leaf(const Scene *scene, Cell *cell, Node *node)
{
    uint32_t first = cell->link, end = first + cell->count;
    const Body *bodies = scene->now.bodies;
    double mass = 0, moment[3] = {0, 0, 0};
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        node->low[axis] = node->high[axis] = bodies[first].position[axis];
    double least2 = INFINITY;
    cell->softening = 0;
    for (uint32_t index = first; index < end; index++) {
        Body body = bodies[index];
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            node->low[axis] = LESSER(node->low[axis], body.position[axis]);
            node->high[axis] = GREATER(node->high[axis], body.position[axis]);
            moment[axis] += body.mass * (body.position[axis] - bodies[first].position[axis]);
        }
        mass += body.mass;
        cell->softening = GREATER(cell->softening, body.softening);
        if (is_active(&scene->now.motions[index], &scene->kick)) {
            double size2 = yardstick2(&scene->now.forces[index]);
            least2 = LESSER(least2, size2);
        }
    }
    node->allowance = least2 < INFINITY ? allowance_for(least2, scene->error_share) : NOTHING_ACTIVE;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        moment[axis] += mass * (bodies[first].position[axis] - node->low[axis]);
    set_centre(cell, node, moment, mass);

    float farthest2 = 0;
    for (uint32_t index = first; index < end; index++) {
        float distance2 = distance2_between(cell->centre, bodies[index].position);
        farthest2 = GREATER(farthest2, distance2);
        scene->allowances[index] = node->allowance;
    }
    set_radius(cell, node, sqrtf(farthest2));
}

SHARED void summarise_leaf(const Scene *scene, uint32_t index)
{
    Cell cell = scene->tree.cells[index];
    if (!is_leaf(&cell))
        return;
    Node node = scene->nodes[index];
    measure_leaf(scene, &cell, &node);

    float multipole[TERMS], unit = per_radius(cell.radius);
    clear_terms(multipole);
    for (uint32_t particle = cell.link; particle < cell.link + cell.count; particle++) {
        Body body = scene->now.bodies[particle];
        float to_centre[3];
        offset_in_radii(body.position, &cell, unit, to_centre);
        add_particle_to_multipole(multipole, to_centre, body.mass);
    }
    store_summary(scene, index, &cell, &node, multipole);
}

/* The radius is the lesser of two bounds: around the children's spheres, and to the box's far corner. */
SHARED void measure_parent(Cell *cell, Node *node, const Cell child[2], const Node child_node[2])
{
    double moment[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        node->low[axis] = LESSER(child_node[0].low[axis], child_node[1].low[axis]);
        node->high[axis] = GREATER(child_node[0].high[axis], child_node[1].high[axis]);
        moment[axis] = child[0].power[0] * (child[0].centre[axis] - node->low[axis]) +
                       child[1].power[0] * (child[1].centre[axis] - node->low[axis]);
    }
    set_centre(cell, node, moment, (double)child[0].power[0] + child[1].power[0]);
    node->allowance = LESSER(child_node[0].allowance, child_node[1].allowance);
    cell->softening = GREATER(child[0].softening, child[1].softening);

    float to_corner[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        to_corner[axis] =
            (float)GREATER(cell->centre[axis] - node->low[axis], node->high[axis] - cell->centre[axis]);
    float around_first = sqrtf(distance2_between(cell->centre, child[0].centre)) + child[0].radius;
    float around_second = sqrtf(distance2_between(cell->centre, child[1].centre)) + child[1].radius;
    float around_box = sqrtf(norm2(to_corner)), around_children = GREATER(around_first, around_second);
    set_radius(cell, node, LESSER(around_box, around_children));
}

SHARED void summarise_parent(const Scene *scene, uint32_t index, Level level)
{
    (void)level;
    Cell cell = scene->tree.cells[index];
    if (is_leaf(&cell))
        return;
    Node node = scene->nodes[index];
    measure_parent(&cell, &node, &scene->tree.cells[cell.link], &scene->nodes[cell.link]);

    float multipole[TERMS], unit = per_radius(cell.radius);
    clear_terms(multipole);
    for (uint32_t child = cell.link; child < cell.link + 2; child++) {
        Moments moments = scene->tree.moments[child];
        float to_centre[3];
        offset_in_radii(scene->tree.cells[child].centre, &cell, unit, to_centre);
        add_child_to_multipole(multipole, moments.value, to_centre, scene->tree.cells[child].radius * unit);
    }
    store_summary(scene, index, &cell, &node, multipole);
}

#endif
