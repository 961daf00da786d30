/* Finds where floats are too coarse: along an evenly spaced line or ring, the pulls of a particle's
 * neighbours are as many times its force as there are particles. Only the share of such particles matters, so
 * a sample is enough. */
#ifndef GRAVITY_KERNEL_ROUNDING_H
#define GRAVITY_KERNEL_ROUNDING_H

#include "kernel/scene.h"
#include "math/pair.h"

/* The 99th percentile of the error, calibrated on lines. The first is a share of one close pull, from its
 * rounded offset, and the second a share of the sum of many. */
#define ROUNDING_OF_OFFSET 4e-6F
#define ROUNDING_OF_SUM 4e-7F

enum { LEAST_PROBES = 4096 };

/* One particle of each run is a probe, and its place moves on from run to run: a lattice repeats itself. */
SHARED uint32_t weight_as_probe(uint32_t index, uint32_t count)
{
    int bits = 63 - leading_zeros(count / LEAST_PROBES | 1);
    uint32_t run = UINT32_C(1) << bits;
    return ((index + (index >> bits)) & (run - 1)) == 0 ? run : 0;
}

/* Within the softening, a particle that many places along the curve stands for as many that pull alike. */
SHARED float rounding_of_pulls(const Scene *scene, uint32_t index)
{
    const Body *body = &scene->now.bodies[index];
    float rounding = 0;
    KEEP_ROLLED
    for (uint32_t places = 1; places <= STRETCH_MARGIN && index + places < scene->count; places *= 4) {
        const Body *other = body + places;
        float distance = distance_between(body->position, other->position);
        float reach = body->softening + other->softening;
        float pull = size_of_pull(distance, other->mass, reach);
        rounding = GREATER(rounding, pull * (ROUNDING_OF_OFFSET + ROUNDING_OF_SUM * (float)places));
        if (distance > reach)
            break;
    }
    return rounding;
}

/* How many particles this one shows to need the precise grade. A substep has too few to sample. */
SHARED uint32_t count_faint(const Scene *scene, uint32_t index, const Force *force)
{
    const Outlook *outlook = &scene->outlook;
    if (scene->tolerance == 0)
        return 0;
    if (outlook->rounding > 0 && is_faint(force, outlook, scene->tolerance, outlook->rounding))
        return 1;
    uint32_t weight = scene->kick.active_rung == 0 ? weight_as_probe(index, scene->count) : 0;
    if (weight == 0)
        return 0;
    return is_faint(force, outlook, scene->tolerance, rounding_of_pulls(scene, index)) ? weight : 0;
}

#endif
