/* The density at a particle: half from its neighbours under its own spline, and half from the particles whose
 * neighbour it is, under theirs. Each target sums both itself, in the order of the tree. */
#ifndef GRAVITY_KERNEL_DENSITY_H
#define GRAVITY_KERNEL_DENSITY_H

#include "kernel/seek.h"
#include "math/spline.h"

/* A sum is in units of the target's own reach, so that it fits a float: no particle's reach is over twice
 * that of one whose neighbour it is. */
SHARED Real add_box_to_sum(const Scene *scene, const Seeker *seeker, const Box *box, Real sum)
{
    const Body *bodies = scene->now.bodies + box->link;
    const float *reaches2 = scene->search.reaches2 + box->link;
    Real sifted[LEAF_CAPACITY], zero = real_from(0), per_reach = real_rsqrt(seeker->reach2);
    Real reach = seeker->reach2 * per_reach;
    uint8_t sources[LEAF_CAPACITY];
    uint32_t hits = 0;
    for (uint32_t body = 0; body < distinct_count(box); body++) {
        Real distance2 = distance2_to_point(&seeker->places, bodies[body].position);
        sifted[hits] = distance2;
        sources[hits] = (uint8_t)body;
        hits += lanes_of(distance2 < real_greater(seeker->reach2, real_from(reaches2[body]))) != 0;
    }
    for (uint32_t hit = 0; hit < hits; hit++) {
        Real distance2 = sifted[hit], their_reach2 = real_from(reaches2[sources[hit]]);
        Real distance = distance2 * real_rsqrt(real_greater(distance2, real_from(FLT_MIN)));
        Real per_their_reach = real_rsqrt(their_reach2), ratio = reach * per_their_reach;
        Real gathered = smoothing_weight(distance * per_reach);
        Real scattered = smoothing_weight(distance * per_their_reach) * ratio * ratio * ratio;
        sum += (is_pile(box) ? box->mass : bodies[sources[hit]].mass) *
               (real_choose(distance2 < seeker->reach2, gathered, zero) +
                real_choose(distance2 < their_reach2, scattered, zero));
    }
    return sum;
}

SHARED void sum_density(const Scene *scene, uint32_t first_target)
{
    const Search *search = &scene->search;
    Seeker seeker;
    SeekStack stack;
    start_seeking(&seeker, stack, SEEK_MUTUAL, search->boxes, scene, first_target);
    Real sum = real_from(0);
    for (const Box *box; (box = seek(&seeker, search->period));)
        sum = add_box_to_sum(scene, &seeker, box, sum);
    for (int lane = 0; lane < seeker.lane_count; lane++)
        search->findings[first_target + (uint32_t)lane] = IN_LANE(sum, lane);
}

SHARED void merge_density(const Scene *scene, uint32_t probe)
{
    scene->search.sums[scene->search.probes[probe].label] += scene->search.answers[probe];
}

SHARED float fit_to_float(const Scene *scene, double value)
{
    if (value > FLT_MAX || (value > 0 && value < FLT_MIN))
        raise_flag(&scene->status->flags, FLAG_OUT_OF_RANGE);
    return value < FLT_MIN ? 0 : (float)LESSER(value, (double)FLT_MAX);
}

/* Particles that are all at one point have no volume, and get zeros. */
SHARED void note_density(const Scene *scene, uint32_t index)
{
    const Search *search = &scene->search;
    double reach2 = search->reaches2[index], reach = sqrt(reach2);
    double density = 0.5 * search->sums[index] / (M_PI / 8 * reach2 * reach);
    Note note;
    note.id = scene->now.motions[index].id;
    note.density = reach2 == UNBOUNDED ? 0 : fit_to_float(scene, density * search->density_unit);
    note.smoothing_length = reach2 == UNBOUNDED ? 0 : fit_to_float(scene, reach / 2 * search->length_unit);
    search->notes[index] = note;
}

#endif
