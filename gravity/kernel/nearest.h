/* Finding each particle's reach: the distance to the last of its nearest neighbours. Only distances are kept,
 * so ties need no breaking. */
#ifndef GRAVITY_KERNEL_NEAREST_H
#define GRAVITY_KERNEL_NEAREST_H

#include "kernel/seek.h"

SHARED void set_reach(const Scene *scene, uint32_t index)
{
    scene->search.reaches2[index] = scene->search.fixed_reach2;
}

/* Inserts into the ascending list in each lane, without a branch that depends on the lane. The last entry
 * never becomes zero: if all the neighbours coincide, the reach goes on to the nearest other particle. */
SHARED void insert_distance(Real *nearest, uint32_t count, Real distance2)
{
    enum { RUN = 8 };
    uint32_t at = count - 2;
    Real here = nearest[at], last = real_lesser(nearest[at + 1], real_greater(here, distance2));
    nearest[at + 1] = real_choose(last < FLT_MIN, nearest[at + 1], last);
    for (; at >= RUN; at -= RUN) {
        if (!lanes_of(distance2 < here))
            return;
        UNROLL
        for (uint32_t step = 0; step < RUN; step++) {
            Real below = nearest[at - step - 1];
            nearest[at - step] = real_lesser(here, real_greater(below, distance2));
            here = below;
        }
    }
    for (; at > 0; at--) {
        Real below = nearest[at - 1];
        nearest[at] = real_lesser(here, real_greater(below, distance2));
        here = below;
    }
    nearest[0] = real_lesser(here, distance2);
}

SHARED void take_in_box(const Scene *scene, const Seeker *seeker, const Box *box, Real *nearest,
                        uint32_t count)
{
    uint32_t hits = 0;
    const Body *bodies = scene->search.bodies + box->link;
    if (is_pile(box)) {
        for (uint32_t copy = 0; copy < LESSER(box->count, count); copy++)
            insert_distance(nearest, count, distance2_to_point(&seeker->places, bodies->position));
        return;
    }
    /* Sifting first spares a CPU a mispredicted branch for each particle, and keeps a warp together. */
    Real sifted[LEAF_CAPACITY];
    for (uint32_t body = 0; body < box->count; body++) {
        Real distance2 = distance2_to_point(&seeker->places, bodies[body].position);
        sifted[hits] = distance2;
        hits += lanes_of(distance2 < seeker->reach2) != 0;
    }
    for (uint32_t hit = 0; hit < hits; hit++)
        insert_distance(nearest, count, sifted[hit]);
}

/* The list ends with the wanted entries, which start as the reach known so far. Nothing displaces those
 * before them, so its length can be a constant, and a GPU then keeps it in registers. */
SHARED void find_nearest(const Scene *scene, uint32_t member, Real *nearest, uint32_t length)
{
    const Search *search = &scene->search;
    const uint32_t count = GREATER(search->neighbours, 2U), unwanted = length - count;
    const TeamShare share = share_of_team(count_targets(search), member);
    const uint32_t first_target = share.own;
    if (first_target >= share.end)
        return;
    Seeker seeker;
    SeekStack stack;
    start_seeking(&seeker, stack, SEEK_NEAREST_FIRST, search->boxes, scene, first_target);
    for (uint32_t at = 0; at < length; at++)
        nearest[at] = at < unwanted ? real_from(0) : seeker.reach2;
    for (const Box *box; (box = seek(&seeker, search->period));) {
        take_in_box(scene, &seeker, box, nearest, length);
        seeker.reach2 = nearest[length - 1];
    }
    for (int lane = 0; lane < seeker.lane_count; lane++) {
        size_t target = first_target + (uint32_t)lane;
        if (!search->visitors)
            search->reaches2[particle_at(search, search->first + (uint32_t)target)] =
                IN_LANE(seeker.reach2, lane);
        for (uint32_t at = 0; search->findings && at < length; at++)
            if (at >= unwanted)
                search->findings[target * count + at - unwanted] = IN_LANE(nearest[at], lane);
    }
}

SHARED void find_few_nearest(const Scene *scene, uint32_t member)
{
    Real nearest[FEW_NEIGHBOURS];
    find_nearest(scene, member, nearest, FEW_NEIGHBOURS);
}

SHARED void find_many_nearest(const Scene *scene, uint32_t member)
{
    Real nearest[MOST_NEIGHBOURS];
    if (scene->search.neighbours < 2 || scene->search.neighbours > MOST_NEIGHBOURS)
        __builtin_unreachable(); /* the settings refuse it */
    find_nearest(scene, member, nearest, scene->search.neighbours);
}

#ifndef LANES
SHARED void merge_nearest(const Scene *scene, uint32_t probe)
{
    const Search *search = &scene->search;
    uint32_t place = search->probes[probe].label, count = search->neighbours;
    float *nearest = search->findings + (size_t)(place - search->first) * count;
    const float *answer = search->answers + (size_t)probe * count;
    for (uint32_t at = 0; at < count && answer[at] < nearest[count - 1]; at++)
        insert_distance(nearest, count, answer[at]);
    search->reaches2[particle_at(search, place)] = nearest[count - 1];
}
#endif

#endif
