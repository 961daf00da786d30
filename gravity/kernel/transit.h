/* Measuring, finding and packing the particles that leave a process. */
#ifndef GRAVITY_KERNEL_TRANSIT_H
#define GRAVITY_KERNEL_TRANSIT_H

#include "kernel/request.h"

/* `order` says where each particle was while its work was counted. */
SHARED void sample_work(const Scene *scene, uint32_t sample)
{
    enum { PROBES = 8 };
    uint64_t begin = (uint64_t)scene->count * sample / scene->sample_count;
    uint64_t size = (uint64_t)scene->count * (sample + 1) / scene->sample_count - begin;
    uint64_t evaluations = 0;
    Account counted = {0, 0};
    for (uint32_t probe = 0; probe < PROBES; probe++) {
        uint64_t place = begin + size * probe / PROBES;
        evaluations += UINT64_C(1) << scene->now.motions[place].rung;
        if (scene->accounts) {
            const Account *account = account_of(scene, scene->order[place]);
            counted.evaluations += account->evaluations;
            counted.work += account->work;
        }
    }
    scene->samples[sample].key = scene->keys[begin];
    scene->samples[sample].evaluations = (double)evaluations * (double)size / PROBES;
    scene->samples[sample].cost =
        counted.evaluations ? (double)counted.work / (double)counted.evaluations : 0;
}

/* The one range is what the process keeps. */
SHARED void mark_leaver(const Scene *scene, uint32_t index)
{
    uint64_t key = scene->keys[index];
    scene->marks[index] = key < scene->ranges[0].begin || key >= scene->ranges[0].end;
}

SHARED uint32_t count_keys_below(const Scene *scene, uint64_t key)
{
    uint32_t low = 0, high = scene->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (scene->keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SHARED void locate_range(const Scene *scene, uint32_t range)
{
    scene->located[range].begin = count_keys_below(scene, scene->ranges[range].begin);
    scene->located[range].end = count_keys_below(scene, scene->ranges[range].end);
}

SHARED uint32_t particle_to_pack(const Scene *scene, uint32_t place)
{
    uint32_t index = scene->transit_first + place;
    return scene->packs_by_order ? scene->order[index] : index;
}

SHARED void pack_gas(const Scene *scene, uint32_t place)
{
    scene->gas.spare[place] = scene->gas.now[particle_to_pack(scene, place)];
}

SHARED void pack_particle(const Scene *scene, uint32_t place)
{
    uint32_t index = particle_to_pack(scene, place);
    scene->transit[place].body = scene->now.bodies[index];
    scene->transit[place].motion = scene->now.motions[index];
    scene->transit[place].force = scene->now.forces[index];
}

SHARED void unpack_particle(const Scene *scene, uint32_t place)
{
    uint32_t index = scene->transit_first + place;
    scene->now.bodies[index] = scene->transit[place].body;
    scene->now.motions[index] = scene->transit[place].motion;
    scene->now.forces[index] = scene->transit[place].force;
}

#endif
