/* Measuring, finding and packing the sorted particles that leave a process. */
#ifndef GRAVITY_KERNEL_TRANSIT_H
#define GRAVITY_KERNEL_TRANSIT_H

#include "kernel/scene.h"

/* Work is counted in force evaluations per big step, from a few of the sample's particles. */
SHARED void sample_work(const Scene *scene, uint32_t sample)
{
    enum { PROBES = 8 };
    uint64_t begin = (uint64_t)scene->count * sample / scene->sample_count;
    uint64_t size = (uint64_t)scene->count * (sample + 1) / scene->sample_count - begin;
    uint64_t evaluations = 0;
    for (uint32_t probe = 0; probe < PROBES; probe++)
        evaluations += UINT64_C(1) << scene->now.motions[begin + size * probe / PROBES].rung;
    scene->samples[sample].key = scene->keys[begin];
    scene->samples[sample].work = (double)evaluations * (double)size / PROBES;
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

SHARED void pack_particle(const Scene *scene, uint32_t place)
{
    uint32_t index = scene->transit_first + place;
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
