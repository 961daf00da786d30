/* One grade at one vector width, as the walk and the back end see it. */
#include "cpu/interact.h"
#include "kernel/request.h"

#include <string.h>

static void finish_leaf(const Scene *scene, const Cell *leaf, const void *local, const List *multipoles,
                        const List *leaves, Interactions *counts)
{
    Targets targets;
    targets.leaf = leaf;
    targets.count = 0;
    memset(targets.offset, 0, sizeof targets.offset);
    for (uint32_t index = leaf->link; index < leaf->link + leaf->count; index++) {
        if (!is_active_now(scene, index))
            continue;
        Scalar offset[3];
        offset_between(leaf->centre, scene->now.bodies[index].position, offset);
        for (int axis = 0; axis < 3; axis++)
            targets.offset[axis][targets.count] = offset[axis];
        targets.index[targets.count++] = index;
    }
    if (targets.count == 0)
        return;
    FOR_VARIANT(cpu_pull_far)(scene, &targets, local, multipoles);
    uint64_t sources = leaves->count > 0 ? FOR_VECTORS(cpu_pull_near)(scene, &targets, leaves) : 0;
    count_work(scene, leaf, targets.count, sources, multipoles->count);
    counts->pairs += targets.count * sources;
    counts->cell_particle += targets.count * multipoles->count;
    for (uint32_t target = 0; target < targets.count; target++) {
        uint32_t index = targets.index[target];
        const Scalar along[3] = {targets.sum[0][target], targets.sum[1][target], targets.sum[2][target]};
        if (is_requested(scene, index, index))
            store_force(scene, index, along, targets.sum[3][target], scene->adds_forces);
    }
}

const Physics FOR_VARIANT(cpu_physics) = {FOR_VARIANT(cpu_summarise),   FOR_VARIANT(cpu_expand),
                                          FOR_VARIANT(cpu_pass_down),   finish_leaf,
                                          FOR_VECTORS(cpu_sum_lattice), FOR_VECTORS(cpu_pull_lattice)};
