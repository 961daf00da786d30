/* Cutting this process's tree down for other processes: to an outline, or to what an outline needs. */
#ifndef GRAVITY_KERNEL_PRUNE_H
#define GRAVITY_KERNEL_PRUNE_H

#include "kernel/scene.h"

/* An outline opens the cells that hold over 1 / OUTLINE_DETAIL of the particles. */
enum { OUTLINE_DETAIL = 1024, MOST_REGIONS = 2 * OUTLINE_DETAIL * MOST_LEVELS };

SHARED uint32_t parent_slot(const Scene *scene, uint32_t index)
{
    return scene->nodes[scene->nodes[index].parent].slot;
}

/* Siblings start at odd numbers, in a tree and in its copies. */
SHARED bool is_first_child(uint32_t index)
{
    return index % 2 == 1;
}

SHARED uint32_t child_slot(uint32_t index, uint32_t parent_link)
{
    return parent_link == NOWHERE ? NOWHERE : parent_link + !is_first_child(index);
}

SHARED uint32_t reserve_children(const Scene *scene)
{
    return 1 + reserve(&scene->status->written_cells, 2);
}

SHARED void outline_cell(const Scene *scene, uint32_t index, Level level)
{
    Node *node = &scene->nodes[index];
    uint32_t slot = 0, skip = NOWHERE;
    if (level.depth > 0) {
        uint32_t above = parent_slot(scene, index);
        slot = above == NOWHERE ? NOWHERE : child_slot(index, scene->outline[above].link);
        if (slot != NOWHERE)
            skip = is_first_child(index) ? slot + 1 : scene->outline[above].skip;
    }
    node->slot = slot;
    if (slot == NOWHERE)
        return;
    const Cell *cell = &scene->tree.cells[index];
    bool opens =
        node->allowance != NOTHING_ACTIVE && !is_leaf(cell) && cell->count > scene->count / OUTLINE_DETAIL;
    Region region = {{node->low[0], node->low[1], node->low[2]},
                     {node->high[0], node->high[1], node->high[2]},
                     node->allowance,
                     cell->softening,
                     opens ? reserve_children(scene) : NOWHERE,
                     skip};
    scene->outline[slot] = region;
}

/* Each particle in the region must accept the cell, which is the walk's last resort for a pruned one. The
 * margin covers rounding. */
SHARED bool region_accepts(const Region *region, const Cell *cell)
{
    const float margin = 0.999F;
    float gap[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double outside =
            GREATER(region->low[axis] - cell->centre[axis], cell->centre[axis] - region->high[axis]);
        gap[axis] = (float)GREATER(outside, 0.0);
    }
    Source source = source_of(cell);
    return region->allowance == NOTHING_ACTIVE ||
           accepts(&source, margin * norm2(gap), 0, region->softening, region->allowance);
}

SHARED bool outline_accepts(const Region *outline, const Cell *cell)
{
    for (uint32_t at = 0; at != NOWHERE;) {
        if (region_accepts(&outline[at], cell))
            at = outline[at].skip;
        else if (outline[at].link != NOWHERE)
            at = outline[at].link;
        else
            return false;
    }
    return true;
}

/* Judges every cell at once, although few are reached: a level at a time, each would wait for its slowest. */
SHARED void judge_for_outline(const Scene *scene, uint32_t index)
{
    const Cell cell = scene->tree.cells[index];
    scene->nodes[index].slot = outline_accepts(scene->outline, &cell) ? NOWHERE : 0;
}

/* Gives each cell that stays its slot and its link. */
SHARED void prune_cell(const Scene *scene, uint32_t index, Level level)
{
    bool stays_open = scene->nodes[index].slot != NOWHERE;
    uint32_t slot = 0;
    if (level.depth > 0) {
        uint32_t above = parent_slot(scene, index);
        slot = above == NOWHERE ? NOWHERE : child_slot(index, scene->pruned.cells[above].link);
    }
    scene->nodes[index].slot = slot;
    if (slot == NOWHERE)
        return;
    Cell cell = scene->tree.cells[index];
    if (!stays_open)
        cell.link = NOWHERE;
    else
        cell.link =
            is_leaf(&cell) ? reserve(&scene->status->written_bodies, cell.count) : reserve_children(scene);
    scene->pruned.cells[slot] = cell;
}

SHARED void fill_pruned_cell(const Scene *scene, uint32_t index)
{
    uint32_t slot = scene->nodes[index].slot;
    if (slot == NOWHERE)
        return;
    scene->pruned.moments[slot] = scene->tree.moments[index];
    const Cell cell = scene->pruned.cells[slot];
    const Body *bodies = &scene->tree.bodies[scene->nodes[index].first];
    if (is_leaf(&cell) && cell.link != NOWHERE)
        for (uint32_t body = 0; body < cell.count; body++)
            scene->pruned.bodies[cell.link + body] = bodies[body];
}

#endif
