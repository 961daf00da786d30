/* Writing the lists of two sibling cells at once. Each of a warp's first lanes looks after one list, which
 * grows in a region of the items that the warp owns. */
#ifndef GRAVITY_CUDA_LISTS_CUH
#define GRAVITY_CUDA_LISTS_CUH

#include "cuda/grid.cuh"

enum { SIBLINGS = 2, WRITERS = SIBLINGS * LISTS };

struct Writer {
    uint32_t first, next, end;
};

/* A region for candidates holds those of a usual branch. */
SHARED uint32_t least_region(uint32_t writer)
{
    return writer % LISTS == SPLIT_TARGET ? 2 * REGION_ITEMS : REGION_ITEMS;
}

/* Moves one lane's list to a new region. Returns false if there is none. */
SHARED bool relocate(const Pass &pass, Writer *writer, int owner)
{
    uint32_t from = __shfl_sync(ALL_LANES, writer->first, owner);
    uint32_t count = __shfl_sync(ALL_LANES, writer->next, owner) - from;
    uint32_t size = GREATER(2 * count, least_region(owner));
    unsigned long long first =
        lane_number() == 0 ? atomicAdd((unsigned long long *)&pass.counters->items, size) : 0;
    first = __shfl_sync(ALL_LANES, first, 0);
    if (first + size > pass.item_capacity)
        return false;
    KEEP_ROLLED
    for (uint32_t item = lane_number(); item < count; item += WARP)
        pass.items[first + item] = pass.items[from + item];
    if (lane_number() == owner)
        *writer = {(uint32_t)first, (uint32_t)first + count, (uint32_t)first + size};
    return true;
}

/* Lets every list take a warp of items more. If that fails, the pass is repeated with more memory. */
SHARED bool make_room(const Scene &scene, const Pass &pass, Writer *writer)
{
    unsigned cramped = __ballot_sync(ALL_LANES, lane_number() < WRITERS && writer->end - writer->next < WARP);
    for (; cramped; cramped &= cramped - 1) {
        __syncwarp();
        if (!relocate(pass, writer, __ffs((int)cramped) - 1)) {
            raise_flag(&scene.status->flags, FLAG_LISTS_FULL);
            return false;
        }
    }
    return true;
}

/* Each lane's source joins the list that its verdict names, if there is one. */
SHARED void append(const Pass &pass, Writer *writer, uint32_t sibling, Verdict verdict, uint32_t source)
{
    static_assert(LISTS == 4, "two bits name a list");
    bool joins = (int)verdict < LISTS;
    unsigned listed = __ballot_sync(ALL_LANES, joins);
    unsigned odd = __ballot_sync(ALL_LANES, verdict & 1), upper = __ballot_sync(ALL_LANES, verdict & 2);
    auto lanes_with = [&](uint32_t list) { /* without branches */
                                           return listed & (odd ^ ((list & 1) - 1)) &
                                                  (upper ^ ((list >> 1 & 1) - 1));
    };
    uint32_t place = __shfl_sync(ALL_LANES, writer->next, (int)(sibling * LISTS + verdict)) +
                     lanes_before(lanes_with(verdict));
    if (joins)
        pass.items[place] = source;
    writer->next += __popc(lanes_with(lane_number()) & (lane_number() / LISTS == sibling ? ALL_LANES : 0));
}

/* Returns this lane's list, and starts the next. */
SHARED List end_list(Writer *writer)
{
    List list = {writer->first, writer->next - writer->first};
    writer->first = writer->next;
    return list;
}

/* Lets new candidates overwrite those listed since `before`. */
SHARED void forget_candidates(Writer *writer, const Writer &before)
{
    if (lane_number() % LISTS == SPLIT_TARGET)
        writer->first = writer->next =
            writer->end == before.end ? before.first : writer->end - least_region(SPLIT_TARGET);
}

#endif
