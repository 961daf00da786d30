/* The CPU's part of sph/hood.h. */
#ifndef GRAVITY_CPU_HOOD_H
#define GRAVITY_CPU_HOOD_H

#include "sph/hood.h"

SHARED Body site_at(const Scene *scene, uint32_t index)
{
    return scene->gas.sites[index];
}

/* A bit for each of the leaf's sites that may be within reach in any lane. */
SHARED uint32_t sift_leaf(const Seeker *seeker, const Box *leaf, const Body *sites)
{
    uint32_t particles = 0;
    for (uint32_t at = leaf->count; at-- > 0;) {
        Real distance2 = distance2_to_point(&seeker->places, sites[at].position);
        particles = 2 * particles + (lanes_within(seeker, sites[at].softening, distance2) != 0);
    }
    return particles;
}

SHARED bool list_patches(const Scene *scene, Hood *hood)
{
    hood->patch_count = 0;
    for (const Box *box; (box = seek(&hood->seeker, scene->search.period));) {
        add_patch(hood, box->link, sift_leaf(&hood->seeker, box, scene->gas.sites + box->link));
        if (hood->patch_count == MOST_PATCHES)
            return true;
    }
    return false;
}

#endif
