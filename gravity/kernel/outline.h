/* An outline of this process's tree, and which cells the particles within an outline can do without. */
#ifndef GRAVITY_KERNEL_OUTLINE_H
#define GRAVITY_KERNEL_OUTLINE_H

#include "kernel/scene.h"

enum { OUTLINE_DETAIL = 1024, MOST_REGIONS = 2 * (OUTLINE_DETAIL + 2) * MOST_LEVELS };

/* An outline opens the cells that hold over 1 / OUTLINE_DETAIL of the particles, and those at the two ends of
 * the curve. The latter share their space with other processes, so their boxes may enclose a dense region of
 * those however few particles they hold. */
SHARED bool needs_detail(const Scene *scene, uint32_t index)
{
    uint32_t first = scene->nodes[index].first, count = scene->tree.cells[index].count;
    return count > scene->count / OUTLINE_DETAIL || first == 0 || first + count == scene->count;
}

SHARED uint32_t reserve_children(const Scene *scene)
{
    return 1 + reserve(&scene->status->outlined_cells, 2);
}

/* A cell's place in the outline, or NOWHERE if it is left out. */
SHARED uint32_t slot_of(const Scene *scene, uint32_t index)
{
    if (index == 0)
        return 0;
    uint32_t link = scene->nodes[scene->nodes[index].parent].outline_link;
    return link == NOWHERE ? NOWHERE : link + !is_first_child(index);
}

/* If a cell opens, so do its ancestors. */
SHARED void open_for_outline(const Scene *scene, uint32_t index)
{
    if (index >= cell_count(scene))
        return;
    const Cell *cell = &scene->tree.cells[index];
    Node *node = &scene->nodes[index];
    bool opens = node->allowance != NOTHING_ACTIVE && !is_leaf(cell) && needs_detail(scene, index);
    node->outline_link = opens ? reserve_children(scene) : NOWHERE;
}

SHARED Region region_of(const Scene *scene, uint32_t index, uint32_t link, uint32_t skip)
{
    const Node *node = &scene->nodes[index];
    Region region = {{node->low[0], node->low[1], node->low[2]},
                     {node->high[0], node->high[1], node->high[2]},
                     node->allowance,
                     scene->tree.cells[index].softening,
                     link,
                     skip};
    return region;
}

SHARED void fill_outline(const Scene *scene, uint32_t index)
{
    uint32_t slot = index < cell_count(scene) ? slot_of(scene, index) : NOWHERE, followed = index;
    if (slot == NOWHERE)
        return;
    while (followed > 0 && !is_first_child(followed))
        followed = scene->nodes[followed].parent;
    scene->outline[slot] = region_of(scene, index, scene->nodes[index].outline_link,
                                     followed > 0 ? slot_of(scene, followed) + 1 : NOWHERE);
}

/* Detail would spare only copies within the process, which cost less than finding them needless. */
SHARED void outline_root(const Scene *scene, uint32_t index)
{
    if (index < cell_count(scene))
        scene->outline[0] = region_of(scene, 0, NOWHERE, NOWHERE);
}

/* Each particle in the region must accept the source, which is the walk's last resort for a pruned one. The
 * margin covers rounding. */
SHARED bool region_accepts(Grade grade, const Region *region, const Source *source, const double centre[3])
{
    const float margin = 0.999F;
    float gap[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double outside = GREATER(region->low[axis] - centre[axis], centre[axis] - region->high[axis]);
        gap[axis] = (float)GREATER(outside, 0.0);
    }
    return region->allowance == NOTHING_ACTIVE ||
           accepts(grade, source, margin * norm2(gap), 0, region->softening, region->allowance, 1);
}

SHARED bool outline_accepts(Grade grade, const Region *outline, const Source *source, const double centre[3])
{
    for (uint32_t at = 0; at != NOWHERE;) {
        if (region_accepts(grade, &outline[at], source, centre))
            at = outline[at].skip;
        else if (outline[at].link != NOWHERE)
            at = outline[at].link;
        else
            return false;
    }
    return true;
}

#endif
