/* The upward pass: links the cells over the forks, and finds each one's bounds, centre, radius, allowance and
 * multipole. It reads only the forks and the particles, so it also refits a tree whose particles have moved.
 */
#ifndef GRAVITY_KERNEL_SUMMARISE_H
#define GRAVITY_KERNEL_SUMMARISE_H

#include "kernel/request.h"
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

SHARED void offset_in_radii(const double from[3], const Cell *cell, Scalar unit, Scalar offset[3])
{
    offset_between(from, cell->centre, offset);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        offset[axis] *= unit;
}

SHARED void store_summary(const Scene *scene, const PowerForm *form, uint32_t index, Cell *cell,
                          const Node *node, const Scalar multipole[TERMS])
{
    set_powers(cell, form, multipole);
    *moments_in(&scene->tree, index) = moments_from(multipole);
    scene->tree.cells[index] = *cell;
    scene->nodes[index] = *node;
}

/* Sets all but the multipole, with the least radius that the bounds allow. */
SHARED void measure_leaf(const Scene *scene, Cell *cell, Node *node)
{
    const Body *bodies = scene->now.bodies + cell->link, origin = bodies[0];
    const float *allowances = scene->allowances + cell->link;
    double mass = 0, moment[3] = {0, 0, 0};
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        node->low[axis] = node->high[axis] = origin.position[axis];
    node->allowance = NOTHING_ACTIVE;
    cell->softening = 0;
    for (uint32_t index = 0; index < cell->count; index++) {
        Body body = bodies[index];
        float allowance = allowances[index];
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            node->low[axis] = LESSER(node->low[axis], body.position[axis]);
            node->high[axis] = GREATER(node->high[axis], body.position[axis]);
            moment[axis] += body.mass * (body.position[axis] - origin.position[axis]);
        }
        mass += body.mass;
        cell->softening = GREATER(cell->softening, body.softening);
        node->allowance = lesser_allowance(node->allowance, allowance);
    }
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        moment[axis] += mass * (origin.position[axis] - node->low[axis]);
    set_centre(cell, node, moment, mass);
    set_radius(cell, node, 0);
}

/* `farthest2` and the multipole are in units of the radius so far. */
SHARED void widen_leaf(Cell *cell, Scalar farthest2, Scalar multipole[TERMS])
{
    Scalar least_radius = cell->radius;
    cell->radius = (float)(least_radius * square_root(farthest2));
    rescale_multipole(multipole, least_radius * per_radius(cell->radius));
}

/* Finds the radius on the way, so that the particles are read only twice. */
SHARED void expand_leaf(const Scene *scene, Cell *cell, const Node *node, Scalar multipole[TERMS])
{
    uint32_t last = cell->link + cell->count - 1;
    Scalar unit = per_radius(cell->radius), farthest2 = 1;
    clear_terms(multipole);
    Body ahead = scene->now.bodies[cell->link];
    for (uint32_t index = cell->link; index <= last; index++) {
        Body body = ahead;
        ahead = scene->now.bodies[LESSER(index + 1, last)];
        bool active = is_active_now(scene, index);
        Scalar to_centre[3];
        offset_in_radii(body.position, cell, unit, to_centre);
        farthest2 = GREATER(farthest2, norm2(to_centre));
        add_particle_to_multipole(multipole, to_centre, body.mass);
        if (active)
            scene->allowances[index] = node->allowance;
    }
    widen_leaf(cell, farthest2, multipole);
}

SHARED void start_leaf(const Scene *scene, uint32_t leaf, uint32_t leaves, Cell *cell, Node *node)
{
    node->first = cell->link = leaf > 0 ? scene->forks[leaf - 1].split : 0;
    cell->count = (leaf + 1 < leaves ? scene->forks[leaf].split : scene->count) - cell->link;
    node->parent = node->outline_link = NOWHERE;
    expect_to_read(&scene->now.bodies[cell->link], &scene->now.bodies[cell->link + cell->count]);
    measure_leaf(scene, cell, node);
}

SHARED void summarise_leaf(const Scene *scene, const PowerForm *form, uint32_t leaf)
{
    uint32_t leaves = leaf_count(scene);
    if (leaf >= leaves)
        return;
    Cell cell;
    Node node;
    start_leaf(scene, leaf, leaves, &cell, &node);
    Scalar multipole[TERMS];
    expand_leaf(scene, &cell, &node, multipole);
    store_summary(scene, form, cell_over(scene, leaf, leaf), &cell, &node, multipole);
}

/* The radius is the lesser of two bounds: around the children's spheres, and to the box's far corner. */
SHARED void measure_parent(Cell *cell, Node *node, const Cell child[2], const Node child_node[2],
                           const double mass[2])
{
    double moment[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        node->low[axis] = LESSER(child_node[0].low[axis], child_node[1].low[axis]);
        node->high[axis] = GREATER(child_node[0].high[axis], child_node[1].high[axis]);
        moment[axis] = mass[0] * (child[0].centre[axis] - node->low[axis]) +
                       mass[1] * (child[1].centre[axis] - node->low[axis]);
    }
    set_centre(cell, node, moment, mass[0] + mass[1]);
    node->allowance = lesser_allowance(child_node[0].allowance, child_node[1].allowance);
    cell->softening = GREATER(child[0].softening, child[1].softening);

    Scalar to_corner[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        to_corner[axis] =
            (Scalar)GREATER(cell->centre[axis] - node->low[axis], node->high[axis] - cell->centre[axis]);
    float around_first = distance_between(cell->centre, child[0].centre) + child[0].radius;
    float around_second = distance_between(cell->centre, child[1].centre) + child[1].radius;
    float around_box = sqrtf((float)norm2(to_corner)), around_children = GREATER(around_first, around_second);
    set_radius(cell, node, LESSER(around_box, around_children));
}

/* A cell meets neighbours in proportion to its volume, and stands for about a leaf's particles. One without
 * active particles is only a source, and to few. */
SHARED void measure_strain(const Scene *scene, Fork *fork, const Cell *cell, const Node *node)
{
    if (!scene->is_refitted) {
        fork->built_radius = cell->radius;
        return;
    }
    if (cell->radius <= fork->built_radius)
        return;
    float growth = cell->radius / (fork->built_radius + FLT_MIN);
    float particles = node->allowance == NOTHING_ACTIVE ? 1 : 0.7F * LEAF_CAPACITY;
    float strain = particles * (growth * growth * growth - 1);
    if (strain >= 1)
        add_to_total(&scene->status->strain, (uint64_t)LESSER(strain, (float)scene->count));
}

SHARED void summarise_parent(const Scene *scene, const PowerForm *form, uint32_t index, uint32_t fork)
{
    uint32_t link = 2 * fork + 1;
    const Cell children[2] = {scene->tree.cells[link], scene->tree.cells[link + 1]};
    const Node child_nodes[2] = {scene->nodes[link], scene->nodes[link + 1]};
    const double masses[2] = {moments_in(&scene->tree, link)->value[0],
                              moments_in(&scene->tree, link + 1)->value[0]};
    Cell cell;
    Node node;
    cell.link = link;
    cell.count = children[0].count + children[1].count;
    node.first = child_nodes[0].first;
    node.parent = node.outline_link = NOWHERE;
    scene->nodes[link].parent = scene->nodes[link + 1].parent = index;
    measure_parent(&cell, &node, children, child_nodes, masses);
    measure_strain(scene, &scene->forks[fork], &cell, &node);

    Scalar multipole[TERMS], unit = per_radius(cell.radius);
    clear_terms(multipole);
    KEEP_ROLLED
    for (uint32_t child = link; child < link + 2; child++) {
        Moments moments = *moments_in(&scene->tree, child);
        Scalar to_centre[3], scaled[TERMS];
        offset_in_radii(scene->tree.cells[child].centre, &cell, unit, to_centre);
        rescale_moments(moments.value, scene->tree.cells[child].radius * unit, scaled);
        add_child_to_multipole(multipole, scaled, to_centre);
    }
    store_summary(scene, form, index, &cell, &node, multipole);
}

/* Reports a summarised cell to its fork. Of two siblings, the last to do so gets the fork's number, and must
 * see to it that finish_fork is called; otherwise this returns NOWHERE. */
SHARED uint32_t arrive(const Scene *scene, uint32_t cell, uint32_t first_leaf, uint32_t last_leaf)
{
    if (cell == 0)
        return NOWHERE;
    Fork *fork = &scene->forks[(cell - 1) / 2];
    if (is_first_child(cell))
        fork->first_leaf = first_leaf;
    else
        fork->last_leaf = last_leaf;
    return arrives_second(&fork->arrivals) ? (cell - 1) / 2 : NOWHERE;
}

SHARED uint32_t arrive_from_leaf(const Scene *scene, uint32_t leaf)
{
    return arrive(scene, cell_over(scene, leaf, leaf), leaf, leaf);
}

/* Summarises the fork's cell, and returns what arrive does. */
SHARED uint32_t finish_fork(const Scene *scene, const PowerForm *form, uint32_t fork)
{
    uint32_t first_leaf = scene->forks[fork].first_leaf, last_leaf = scene->forks[fork].last_leaf;
    expect_to_read(moments_in(&scene->tree, 2 * fork + 1), moments_in(&scene->tree, 2 * fork + 3));
    uint32_t cell = cell_over(scene, first_leaf, last_leaf);
    summarise_parent(scene, form, cell, fork);
    return arrive(scene, cell, first_leaf, last_leaf);
}

#endif
