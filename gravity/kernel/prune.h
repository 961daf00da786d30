/* Cutting this process's tree down for other processes: to an outline, or to what an outline needs. */
#ifndef GRAVITY_KERNEL_PRUNE_H
#define GRAVITY_KERNEL_PRUNE_H

#include "kernel/scene.h"

/* An outline opens the cells that hold over 1 / OUTLINE_DETAIL of the particles. */
enum { OUTLINE_DETAIL = 1024, MOST_REGIONS = 2 * OUTLINE_DETAIL * MOST_LEVELS };

SHARED uint32_t reserve_children(const Scene *scene)
{
    return 1 + reserve(&scene->status->written_cells, 2);
}

/* A cell's place in the copy being written, or NOWHERE if it is left out. */
SHARED uint32_t slot_of(const Scene *scene, uint32_t index)
{
    if (index == 0)
        return 0;
    uint32_t link = scene->nodes[scene->nodes[index].parent].kept_link;
    return link == NOWHERE ? NOWHERE : link + !is_first_child(index);
}

/* If a cell opens, so do its ancestors. */
SHARED void open_for_outline(const Scene *scene, uint32_t index)
{
    if (index >= cell_count(scene))
        return;
    const Cell *cell = &scene->tree.cells[index];
    Node *node = &scene->nodes[index];
    bool opens =
        node->allowance != NOTHING_ACTIVE && !is_leaf(cell) && cell->count > scene->count / OUTLINE_DETAIL;
    node->kept_link = opens ? reserve_children(scene) : NOWHERE;
}

SHARED void fill_outline(const Scene *scene, uint32_t index)
{
    uint32_t slot = index < cell_count(scene) ? slot_of(scene, index) : NOWHERE, followed = index;
    if (slot == NOWHERE)
        return;
    while (followed > 0 && !is_first_child(followed))
        followed = scene->nodes[followed].parent;
    const Node *node = &scene->nodes[index];
    Region region = {{node->low[0], node->low[1], node->low[2]},
                     {node->high[0], node->high[1], node->high[2]},
                     node->allowance,
                     scene->tree.cells[index].softening,
                     node->kept_link,
                     followed > 0 ? slot_of(scene, followed) + 1 : NOWHERE};
    scene->outline[slot] = region;
}

/* Each particle in the region must accept the cell, which is the walk's last resort for a pruned one. The
 * margin covers rounding. */
SHARED bool region_accepts(Grade grade, const Region *region, const Cell *cell)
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
           accepts(grade, &source, margin * norm2(gap), 0, region->softening, region->allowance, 1);
}

SHARED bool outline_accepts(Grade grade, const Region *outline, const Cell *cell)
{
    for (uint32_t at = 0; at != NOWHERE;) {
        if (region_accepts(grade, &outline[at], cell))
            at = outline[at].skip;
        else if (outline[at].link != NOWHERE)
            at = outline[at].link;
        else
            return false;
    }
    return true;
}

/* Judges every cell at once, although few are reached: from the top down, each would wait for its parent. */
SHARED void judge_for_outline(const Scene *scene, uint32_t index)
{
    const Cell cell = scene->tree.cells[index];
    scene->marks[index] = !outline_accepts(scene->grade, scene->outline, &cell);
}

SHARED void open_for_peer(const Scene *scene, uint32_t index)
{
    uint32_t above = index, link = NOWHERE;
    while (above != NOWHERE && scene->marks[above])
        above = scene->nodes[above].parent;
    const Cell *cell = &scene->tree.cells[index];
    if (above == NOWHERE)
        link = is_leaf(cell) ? reserve(&scene->status->written_bodies, cell->count) : reserve_children(scene);
    scene->nodes[index].kept_link = link;
}

typedef struct __attribute__((aligned(16), may_alias)) {
    uint32_t bits[4];
} Word;

SHARED void fill_pruned_cell(const Scene *scene, uint32_t index)
{
    uint32_t slot = slot_of(scene, index);
    if (slot == NOWHERE)
        return;
    size_t words = MOMENTS_SIZE(scene->grade) / sizeof(Word);
    for (size_t word = 0; word < words; word++)
        ((Word *)scene->pruned.moments)[slot * words + word] =
            ((const Word *)scene->tree.moments)[index * words + word];
    Cell cell = scene->tree.cells[index];
    cell.link = scene->nodes[index].kept_link;
    scene->pruned.cells[slot] = cell;
    const Body *bodies = &scene->tree.bodies[scene->nodes[index].first];
    if (is_leaf(&cell) && cell.link != NOWHERE)
        for (uint32_t body = 0; body < cell.count; body++)
            scene->pruned.bodies[cell.link + body] = bodies[body];
}

#endif
