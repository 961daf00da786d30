/* The binary radix tree over the sorted particles: a cell splits at the first bit in which its keys differ.
 */
#ifndef GRAVITY_KERNEL_BUILD_H
#define GRAVITY_KERNEL_BUILD_H

#include "kernel/order.h"

SHARED void start_cell(const Scene *scene, uint32_t cell, uint32_t parent, uint32_t first, uint32_t count)
{
    scene->nodes[cell].first = first;
    scene->nodes[cell].parent = parent;
    scene->tree.cells[cell].link = first;
    scene->tree.cells[cell].count = count;
}

SHARED void plant_root(const Scene *scene, uint32_t root)
{
    start_cell(scene, root, NOWHERE, 0, scene->count);
    scene->status->level_size[0] = 1;
}

SHARED uint64_t sorted_key(const Scene *scene, uint32_t index, bool fine)
{
    return fine ? key_of(scene, index, true) : scene->keys[index];
}

/* The first particle of the second child; above `first`, and not above `last`. */
SHARED uint32_t find_split(const Scene *scene, uint32_t first, uint32_t last)
{
    bool fine = scene->keys[first] == scene->keys[last];
    uint64_t difference = sorted_key(scene, first, fine) ^ sorted_key(scene, last, fine);
    /* With long ties still unsorted the tree will be built again, but this one must end too. */
    if (difference == 0 || (fine && (scene->status->flags & FLAG_LONG_TIES)))
        return first + (last - first + 1) / 2;
    uint64_t bit = UINT64_C(1) << (63 - leading_zeros(difference));
    while (last - first > 1) {
        uint32_t middle = (first + last) / 2;
        if (sorted_key(scene, middle, fine) & bit)
            last = middle;
        else
            first = middle;
    }
    return last;
}

SHARED void split_cell(const Scene *scene, uint32_t index, Level level)
{
    Cell *cell = &scene->tree.cells[index];
    if (is_leaf(cell))
        return;
    uint32_t first = cell->link, end = first + cell->count;
    uint32_t split = find_split(scene, first, end - 1);
    uint32_t child = level.end + reserve(&scene->status->level_size[level.depth + 1], 2);
    if (child + 2 > scene->cell_capacity) {
        raise_flag(&scene->status->flags, FLAG_CELLS_FULL);
        return;
    }
    cell->link = child;
    start_cell(scene, child, index, first, split - first);
    start_cell(scene, child + 1, index, split, end - split);
}

#endif
