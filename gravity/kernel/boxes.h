/* The tree as searches see it, and its outline for other processes. */
#ifndef GRAVITY_KERNEL_BOXES_H
#define GRAVITY_KERNEL_BOXES_H

#include "kernel/outline.h"

SHARED Box box_of(const Scene *scene, uint32_t index, bool makes_piles)
{
    const Cell *cell = &scene->tree.cells[index];
    const Node *node = &scene->nodes[index];
    Box box;
    bool is_point = makes_piles;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = node->low[axis];
        box.high[axis] = node->high[axis];
        is_point &= node->low[axis] == node->high[axis];
    }
    bool is_end = is_point || is_leaf(cell);
    box.reach2 = 0;
    box.mass = cell->power[0];
    box.link = is_end ? node->first : cell->link;
    box.count = is_end ? cell->count : 0;
    return box;
}

SHARED void fill_box(const Scene *scene, uint32_t index)
{
    scene->search.boxes[index] = box_of(scene, index, true);
}

/* Floats that are not negative have the order of their bits. */
SHARED void spread_reach(const Scene *scene, uint32_t index)
{
    const Cell *cell = &scene->tree.cells[index];
    if (!is_leaf(cell))
        return;
    Box widest;
    widest.reach2 = 0;
    for (uint32_t particle = cell->link; particle < cell->link + cell->count; particle++)
        widest.reach2 = GREATER(widest.reach2, scene->search.reaches2[particle]);
    for (uint32_t above = index; above != NOWHERE; above = scene->nodes[above].parent)
        raise_to(&scene->search.boxes[above].reach2_bits, widest.reach2_bits);
}

SHARED void open_box_for_outline(const Scene *scene, uint32_t index)
{
    bool opens = scene->search.boxes[index].count == 0 && needs_detail(scene, index);
    scene->nodes[index].outline_link = opens ? reserve_children(scene) : NOWHERE;
}

SHARED void copy_box_to_outline(const Scene *scene, uint32_t index)
{
    uint32_t slot = slot_of(scene, index);
    if (slot == NOWHERE)
        return;
    Box box = scene->search.boxes[index];
    box.link = scene->nodes[index].outline_link;
    box.count = box.link == NOWHERE ? scene->tree.cells[index].count : 0;
    scene->search.outline[slot] = box;
}

#endif
