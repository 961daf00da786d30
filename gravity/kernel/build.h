/* The binary radix tree over the sorted particles: a cell splits at the first bit in which its keys differ.
 * Whether a cell splits between two particles shows within a leaf's length of them, so all forks are found
 * at once. The upward pass links them. */
#ifndef GRAVITY_KERNEL_BUILD_H
#define GRAVITY_KERNEL_BUILD_H

#include "kernel/order.h"

SHARED uint64_t fine_key_at(const Scene *scene, uint32_t place)
{
    return key_of(scene, scene->awaits_gather ? scene->spare_order[place] : place, true);
}

/* The leading bits that two particles share: of their keys, then their fine keys, then their places. */
SHARED uint32_t shared_depth(const Scene *scene, uint32_t first, uint32_t second)
{
    uint64_t difference = scene->keys[first] ^ scene->keys[second];
    if (difference != 0)
        return (uint32_t)leading_zeros(difference);
    difference = fine_key_at(scene, first) ^ fine_key_at(scene, second);
    return (uint32_t)(difference != 0 ? 64 + leading_zeros(difference) : 128 + leading_zeros(first ^ second));
}

/* Is the smallest cell that holds this particle and the one before it too large for a leaf? */
SHARED bool splits_before(const Scene *scene, uint32_t index)
{
    uint32_t depth = shared_depth(scene, index - 1, index), first = index - 1;
    KEEP_ROLLED
    for (uint32_t step = 16; step > 0; step /= 2)
        if (first >= step && shared_depth(scene, first - step, index) >= depth)
            first -= step;
    uint32_t beyond = first + LEAF_CAPACITY;
    return beyond <= index || (beyond < scene->count && shared_depth(scene, index, beyond) > depth);
}

SHARED void mark_split(const Scene *scene, uint32_t index)
{
    static_assert(LEAF_CAPACITY <= 32, "the search for a cell's first particle goes back at most 32");
    scene->marks[index] = index > 0 && splits_before(scene, index);
}

/* `order` holds the marked places. */
SHARED void start_fork(const Scene *scene, uint32_t number)
{
    if (number + 1 >= leaf_count(scene))
        return;
    uint32_t split = scene->order[number];
    Fork fork = {split, shared_depth(scene, split - 1, split), 0, 0, 0, 0};
    scene->forks[number] = fork;
    raise_to(&scene->status->deepest_fork, fork.depth);
}

#endif
