/* The upward pass on the worker threads. */
#include "kernel/summarise.h"
#include "cpu/interact.h"

enum { LEAVES_PER_CHUNK = 128 };

/* Like summarise_leaf, with a particle to a lane. */
static void summarise_on_vectors(const Scene *scene, uint32_t leaf)
{
    Cell cell;
    Node node;
    start_leaf(scene, leaf, leaf_count(scene), &cell, &node);
    for (uint32_t index = cell.link; index < cell.link + cell.count; index++)
        if (is_active_now(scene, index))
            scene->allowances[index] = node.allowance;
    Scalar multipole[TERMS];
    clear_terms(multipole);
    widen_leaf(&cell, FOR_VARIANT(cpu_add_particles)(multipole, scene->now.bodies, &cell), multipole);
    store_summary(scene, scene->power_form, cell_over(scene, leaf, leaf), &cell, &node, multipole);
}

/* A thread climbs from a leaf at once, while that is in its cache. */
static void summarise_chunk(void *context, Chunk chunk)
{
    const Scene scene = *(const Scene *)context;
    const uint32_t first = scene.stretch.leaves.begin;
    for (uint32_t leaf = first + chunk.begin; leaf < first + chunk.end; leaf++) {
        summarise_on_vectors(&scene, leaf);
        for (uint32_t fork = arrive_from_leaf(&scene, leaf); fork != NOWHERE;)
            fork = finish_fork(&scene, scene.power_form, fork);
    }
}

void FOR_VARIANT(cpu_summarise)(WHIM_UNUSED Backend *backend, const Scene *scene)
{
    uint32_t count = LESSER(END_OF_LEAVES(scene), leaf_count(scene)) - scene->stretch.leaves.begin;
    cpu_for_chunks(count, LEAVES_PER_CHUNK, summarise_chunk, (void *)scene);
}
