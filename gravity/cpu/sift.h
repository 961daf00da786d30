/* The CPU's part of sph/hood.h. */
#ifndef GRAVITY_CPU_SIFT_H
#define GRAVITY_CPU_SIFT_H

#include "kernel/seek.h"

/* A bit for each of the leaf's sites that is within reach in any lane. */
SHARED uint32_t sift_leaf(const Seeker *seeker, const Box *leaf, const Body *sites)
{
    uint32_t particles = 0;
    for (uint32_t at = leaf->count; at-- > 0;) {
        Real reach2 = seeker->reach2;
        if (seeker->kind == SEEK_MUTUAL)
            reach2 = real_greater(reach2, real_from(sites[at].softening));
        particles =
            2 * particles + (lanes_of(distance2_to_point(&seeker->places, sites[at].position) < reach2) != 0);
    }
    return particles;
}

#endif
