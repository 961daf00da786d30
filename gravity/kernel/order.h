/* Putting particles in the order of (key, fine key, id), which no history can affect. */
#ifndef GRAVITY_KERNEL_ORDER_H
#define GRAVITY_KERNEL_ORDER_H

#include "kernel/request.h"

/* More than a leaf, so that the sort may pass over the bits that no fork needs. */
enum { LONGEST_SHORT_TIE = LEAF_CAPACITY + 8 };

SHARED uint64_t key_of(const Scene *scene, uint32_t index, bool fine)
{
    if (scene->foreseen_keys)
        return scene->foreseen_keys[fine ? scene->count + index : index];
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

SHARED bool precedes(const Scene *scene, uint32_t rival, uint32_t index)
{
    uint64_t fine = key_of(scene, index, true), rival_fine = key_of(scene, rival, true);
    return rival_fine != fine ? rival_fine < fine
                              : scene->now.motions[rival].id < scene->now.motions[index].id;
}

/* Finds a particle's place among the neighbours that the sort could not tell from it. */
SHARED uint32_t settle_tie(const Scene *scene, uint32_t place)
{
    uint64_t key = scene->keys[place], tied = UINT64_C(1) << scene->unsorted_bits;
    uint32_t begin = place, end = place + 1;
    while (begin > 0 && end - begin <= LONGEST_SHORT_TIE && (scene->keys[begin - 1] ^ key) < tied)
        begin--;
    while (end < scene->count && end - begin <= LONGEST_SHORT_TIE && (scene->keys[end] ^ key) < tied)
        end++;
    if (end - begin > LONGEST_SHORT_TIE) {
        if (begin == place && !scene->sorts_long_ties)
            raise_flag(&scene->status->flags, FLAG_LONG_TIES);
        return place;
    }
    uint32_t settled = begin;
    for (uint32_t other = begin; other < end; other++) {
        uint64_t rival_key = scene->keys[other];
        settled += rival_key < key || (rival_key == key && other != place &&
                                       precedes(scene, scene->order[other], scene->order[place]));
    }
    return settled;
}

SHARED Particle particle_in(const Particles *arrays, uint32_t index)
{
    Particle particle = {arrays->bodies[index], arrays->motions[index], arrays->forces[index]};
    return particle;
}

SHARED void put_in_place(const Scene *scene, Particle particle, uint32_t to)
{
    scene->spare.bodies[to] = particle.body;
    scene->spare.motions[to] = particle.motion;
    scene->spare.forces[to] = particle.force;
    scene->allowances[to] = allowance_of_particle(scene, particle.motion.rung, &particle.force);
}

SHARED void gather_in_order(const Scene *scene, uint32_t place)
{
    Particle particle = particle_in(&scene->now, scene->order[place]);
    uint32_t to = scene->ties_are_settled ? place : settle_tie(scene, place);
    scene->spare_keys[to] = scene->keys[place];
    put_in_place(scene, particle, to);
}

#endif
