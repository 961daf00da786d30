/* A group of particles, and how one is summed from its parts: particles, or fragments in several processes.
 */
#ifndef GRAVITY_HALOS_HALO_H
#define GRAVITY_HALOS_HALO_H

#include "math/portable.h"

enum { SLABS = 64 };

typedef struct {
    uint64_t members, least_id;
    double mass;
    /* Means by mass, or by number if there is no mass. In a box, the position is within half a period of 0.
     */
    double position[3], velocity[3];
    double radius2, dispersion2; /* the mean squares about those two */
    uint64_t slabs[3];           /* a bit for each of the box's slabs that holds a member */
} Halo;

/* What one process holds of a group. */
typedef struct {
    uint64_t name;
    Halo sums;
} Fragment;

/* Two fragments of one group. */
typedef struct {
    uint64_t names[2];
} Link;

static inline uint64_t fragment_name(int rank, uint32_t first_particle)
{
    return (uint64_t)rank << 32 | first_particle;
}

static inline uint64_t slab_of(double coordinate, double period)
{
    if (period == 0)
        return 0;
    double place = (coordinate / period + 0.5) * SLABS;
    return UINT64_C(1) << (int)LESSER(GREATER(place, 0), SLABS - 1);
}

/* Then it may join up with its own image, and has no centre. */
static inline bool spans_box(const Halo *halo)
{
    return halo->slabs[0] == UINT64_MAX || halo->slabs[1] == UINT64_MAX || halo->slabs[2] == UINT64_MAX;
}

/* The middle of the widest gap. What lies below it is taken a period higher. This keeps a halo in one piece
 * even if it is longer than half the box. */
static inline double seam_of(uint64_t slabs, double period)
{
    if (slabs == 0 || slabs == UINT64_MAX)
        return -INFINITY;
    uint64_t starts = ~slabs; /* of gaps of this width */
    int width = 1;
    for (uint64_t wider; (wider = starts & (starts >> 1 | starts << (SLABS - 1))); width++)
        starts = wider;
    double middle = __builtin_ctzll(starts) + width / 2.0;
    return ((middle < SLABS ? middle : middle - SLABS) / SLABS - 0.5) * period;
}

typedef Halo HaloPart(const void *context, size_t index);

/* Always inlined, so that the parts are too. */
SHARED Halo halo_of_parts(size_t count, HaloPart *part_at, const void *context, const double period[3])
{
    Halo halo = {.least_id = UINT64_MAX};
    for (size_t index = 0; index < count; index++) {
        Halo part = part_at(context, index);
        halo.members += part.members;
        halo.least_id = LESSER(halo.least_id, part.least_id);
        halo.mass += part.mass;
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            halo.slabs[axis] |= part.slabs[axis];
    }

    double seam[3], total = 0;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        seam[axis] = seam_of(halo.slabs[axis], period[axis]);
    /* Running means lose no digits far from the origin. */
    for (size_t index = 0; index < count; index++) {
        Halo part = part_at(context, index);
        double weight = halo.mass > 0 ? part.mass : (double)part.members;
        if (weight == 0)
            continue;
        total += weight;
        double share = weight / total;
        UNROLL
        for (int axis = 0; axis < 3; axis++) {
            double lift = part.position[axis] < seam[axis] ? period[axis] : 0;
            double offset = part.position[axis] + lift - halo.position[axis];
            double motion = part.velocity[axis] - halo.velocity[axis];
            halo.position[axis] += share * offset;
            halo.velocity[axis] += share * motion;
            part.radius2 += (1 - share) * offset * offset;
            part.dispersion2 += (1 - share) * motion * motion;
        }
        halo.radius2 += share * (part.radius2 - halo.radius2);
        halo.dispersion2 += share * (part.dispersion2 - halo.dispersion2);
    }
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        halo.position[axis] -= halo.position[axis] >= period[axis] / 2 ? period[axis] : 0;
    return halo;
}

#endif
