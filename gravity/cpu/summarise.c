/* The upward pass on the worker threads. */
#include "kernel/summarise.h"
#include "cpu/interact.h"

enum { LEAVES_PER_CHUNK = 128 };

/* A thread climbs from a leaf at once, while that is in its cache. */
static void summarise_chunk(void *context, Chunk chunk)
{
    const Scene scene = *(const Scene *)context;
    for (uint32_t leaf = chunk.begin; leaf < chunk.end; leaf++) {
        summarise_leaf(&scene, scene.power_form, leaf);
        for (uint32_t fork = arrive_from_leaf(&scene, leaf); fork != NOWHERE;)
            fork = finish_fork(&scene, scene.power_form, fork);
    }
}

void FOR_VARIANT(cpu_summarise)(WHIM_UNUSED Backend *backend, const Scene *scene)
{
    cpu_for_chunks(leaf_count(scene), LEAVES_PER_CHUNK, summarise_chunk, (void *)scene);
}
