/* Where the sources' bodies are in the host's memory, the pairs would read each some thirty times over the
 * bus. So between the walk and the pairs, the leaves that the lists name are copied to the device, once each.
 * A hash table numbers the copies, and the lists get those numbers. */
#include "cuda/grid.cuh"

enum { MOST_PROBES = 64 };

/* Returns the source's slot, or NOWHERE if the table is full. */
SHARED uint32_t find_slot(const Depot &depot, uint32_t source, bool *is_new)
{
    uint32_t slot = (uint32_t)((uint64_t)(source * 0x9e3779b1U) * depot.slots >> 32);
    for (int probe = 0; probe < MOST_PROBES; probe++, slot = slot + 1 < depot.slots ? slot + 1 : 0) {
        uint32_t held = atomicCAS(&depot.names[slot], 0, source + 1);
        *is_new = held == 0;
        if (held == 0 || held == source + 1)
            return slot;
    }
    return NOWHERE;
}

/* A first pass has the process's own bodies in their places, so the window holds most of them. */
SHARED void copy_leaf(const Scene &scene, Body *to, uint32_t first, uint32_t count)
{
    bool is_in_window =
        !scene.adds_forces && first >= scene.window.begin && first + count <= scene.window.end;
    const uint4 *from = (const uint4 *)((is_in_window ? scene.now.bodies : scene.sources.bodies) + first);
    for (uint32_t part = lane_number(); part < count * sizeof(Body) / sizeof(uint4); part += WARP)
        ((uint4 *)to)[part] = from[part];
}

/* Each lane may bring an item of a list. Returns false if the depot is full. */
SHARED bool fetch_items(const Scene &scene, const Depot &depot, uint32_t *item)
{
    bool is_new = false, fits = true;
    uint32_t first = 0, count = 0, place = 0;
    if (item) {
        uint32_t source = *item, slot = *item = find_slot(depot, source, &is_new);
        if (is_new) {
            first = scene.sources.cells[source].link;
            count = depot.copies.cells[slot].count = scene.sources.cells[source].count;
            place = depot.copies.cells[slot].link = reserve(depot.body_count, count);
        }
        fits = slot != NOWHERE && place + count <= depot.body_capacity;
    }
    if (__any_sync(ALL_LANES, !fits))
        return false;
    for (unsigned bringers = __ballot_sync(ALL_LANES, is_new); bringers; bringers &= bringers - 1) {
        int lane = __ffs((int)bringers) - 1;
        Body *to = depot.copies.bodies + __shfl_sync(ALL_LANES, place, lane);
        copy_leaf(scene, to, __shfl_sync(ALL_LANES, first, lane), __shfl_sync(ALL_LANES, count, lane));
    }
    return true;
}

/* A warp takes a leaf's list. */
static __global__ void fetch_sources(BY_VALUE Scene scene, BY_VALUE Pass pass, BY_VALUE Depot depot)
{
    uint32_t leaf = scene.stretch.leaves.begin + thread_number() / WARP;
    if (__any_sync(ALL_LANES, leaf >= scene.stretch.leaves.end || !walk_is_complete(scene)))
        return;
    uint32_t cell = cell_over(&scene, leaf, leaf);
    const List list = cell_wants_forces(&scene, cell) ? pass.lists[cell].by_verdict[PAIRS] : List{};
    for (uint32_t done = 0; done < list.count; done += WARP) {
        uint32_t place = done + lane_number();
        if (!fetch_items(scene, depot, place < list.count ? &pass.items[list.first + place] : nullptr)) {
            raise_flag(&scene.status->flags, FLAG_LISTS_FULL);
            return;
        }
    }
}

void cuda_launch_fetch(WhimStream *stream, const Scene *scene, const Pass *pass, const Depot *depot)
{
    size_t leaves = scene->stretch.leaves.end - scene->stretch.leaves.begin;
    launch<fetch_sources>(stream, "fetch_sources", blocks_for(leaves * WARP), *scene, *pass, *depot);
}
