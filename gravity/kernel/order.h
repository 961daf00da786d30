/* Putting particles in the order of (key, fine key, id), which no history can affect. */
#ifndef GRAVITY_KERNEL_ORDER_H
#define GRAVITY_KERNEL_ORDER_H

#include "kernel/scene.h"

enum { LONGEST_SHORT_TIE = 16 };

SHARED uint64_t key_of(const Scene *scene, uint32_t index, bool fine)
{
    return morton_key(&scene->cube, scene->now.bodies[index].position, fine);
}

SHARED void start_order(const Scene *scene, uint32_t index)
{
    scene->order[index] = index;
    scene->keys[index] = key_of(scene, index, false);
}

/* Long ties take three stable sorts, by these keys in turn. */
SHARED void start_order_by_id(const Scene *scene, uint32_t index)
{
    scene->order[index] = index;
    scene->keys[index] = scene->now.motions[index].id;
}

SHARED void use_fine_keys(const Scene *scene, uint32_t place)
{
    scene->keys[place] = key_of(scene, scene->order[place], true);
}

SHARED void use_keys(const Scene *scene, uint32_t place)
{
    scene->keys[place] = key_of(scene, scene->order[place], false);
}

SHARED uint32_t settle_tie(const Scene *scene, uint32_t place)
{
    uint64_t key = scene->keys[place];
    uint32_t begin = place, end = place + 1;
    while (begin > 0 && end - begin <= LONGEST_SHORT_TIE && scene->keys[begin - 1] == key)
        begin--;
    while (end < scene->count && end - begin <= LONGEST_SHORT_TIE && scene->keys[end] == key)
        end++;
    if (end - begin == 1)
        return place;
    if (end - begin > LONGEST_SHORT_TIE) {
        if (begin == place && !scene->sorts_long_ties)
            raise_flag(&scene->status->flags, FLAG_LONG_TIES);
        return place;
    }
    uint32_t index = scene->order[place], settled = begin;
    uint64_t fine = key_of(scene, index, true), id = scene->now.motions[index].id;
    for (uint32_t other = begin; other < end; other++) {
        uint32_t rival = scene->order[other];
        uint64_t rival_fine = key_of(scene, rival, true);
        settled += rival_fine < fine || (rival_fine == fine && scene->now.motions[rival].id < id);
    }
    return settled;
}

SHARED void gather_in_order(const Scene *scene, uint32_t place)
{
    uint32_t from = scene->order[place], to = settle_tie(scene, place);
    scene->spare.bodies[to] = scene->now.bodies[from];
    scene->spare.motions[to] = scene->now.motions[from];
    scene->spare.forces[to] = scene->now.forces[from];
}

#endif
