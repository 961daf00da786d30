/* The walk of every search: it yields the boxes within reach of any of a group of targets, one to a lane, in
 * as many periodic images as they reach. What a target finds does not depend on the rest of its group. */
#ifndef GRAVITY_KERNEL_SEEK_H
#define GRAVITY_KERNEL_SEEK_H

#include "kernel/scene.h"
#include "math/lanes.h"

typedef enum {
    SEEK_NEAREST_FIRST, /* for a reach that shrinks */
    SEEK_IN_ORDER,
    SEEK_MUTUAL, /* in order, and also the boxes that reach a target */
} SeekKind;

typedef struct {
    Places home, places; /* the second are moved by whole periods */
    Real reach2;
    int lane_count; /* the other lanes repeat the last target */
    SeekKind kind;
    bool is_team; /* a GPU's warp then changes image as one, and reaches get a margin for rounding */
    const Box *boxes;
    int image[3];
    uint32_t *stack, depth;
} Seeker;

/* The stack is apart so that a GPU can keep the rest in registers. */
typedef uint32_t SeekStack[MOST_LEVELS + 1];

SHARED void start_seeking(Seeker *seeker, SeekStack stack, SeekKind kind, const Box *boxes,
                          const Scene *scene, uint32_t first_target)
{
    const Search *search = &scene->search;
    Scalar reaches2[LANE_COUNT];
    seeker->lane_count = (int)LESSER(count_targets(search) - first_target, (uint32_t)LANE_COUNT);
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        uint32_t target = first_target + (uint32_t)LESSER(lane, seeker->lane_count - 1);
        const Probe *visitor = search->visitors ? &search->visitors[target] : NULL;
        uint32_t index = visitor ? 0 : particle_at(search, search->first + target);
        const double *position = visitor ? visitor->position : search->bodies[index].position;
        reaches2[lane] = visitor ? visitor->reach2 : search->reaches2[index];
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            seeker->home.along[axis][lane] = position[axis];
    }
    seeker->places = seeker->home;
    seeker->reach2 = real_load(reaches2);
    seeker->kind = kind;
    seeker->is_team = false;
    seeker->boxes = boxes;
    seeker->image[0] = seeker->image[1] = seeker->image[2] = 0;
    seeker->stack = stack;
    seeker->depth = 1;
    stack[0] = 0;
}

SHARED unsigned lanes_within(const Seeker *seeker, float their_reach2, Real distance2)
{
    Real reach2 =
        seeker->kind == SEEK_MUTUAL ? real_greater(seeker->reach2, real_from(their_reach2)) : seeker->reach2;
    return seeker->is_team ? members_of(distance2 < SCALAR(1.00001) * reach2, seeker->lane_count > 0)
                           : lanes_of(distance2 < reach2);
}

SHARED unsigned lanes_reaching(const Seeker *seeker, const Box *box)
{
    return lanes_within(seeker, box->reach2, distance2_to_box(&seeker->places, box->low, box->high));
}

/* Returns whether the tree is within reach along this axis. */
SHARED bool move_to_image(Seeker *seeker, int axis, int image, double period)
{
    const Box *root = seeker->boxes;
    seeker->image[axis] = image;
    shift_places(&seeker->places, &seeker->home, axis, image, period);
    return lanes_within(seeker, root->reach2,
                        distance2_to_slab(seeker->places.along[axis], root->low[axis], root->high[axis]));
}

/* Each axis counts up from 0 while in reach, then down from -1, and then carries to the next. */
SHARED bool move_to_next_image(Seeker *seeker, const double period[3])
{
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        int image = seeker->image[axis];
        if (period[axis] == 0)
            continue;
        if ((image >= 0 && move_to_image(seeker, axis, image + 1, period[axis])) ||
            move_to_image(seeker, axis, LESSER(image, 0) - 1, period[axis]))
            return true;
        move_to_image(seeker, axis, 0, period[axis]);
    }
    return false;
}

/* Returns a child in reach, or NULL, and leaves any other for later. */
SHARED const Box *descend(Seeker *seeker, const Box *box)
{
    const Box *children = &seeker->boxes[box->link];
    Real to_first = distance2_to_box(&seeker->places, children[0].low, children[0].high);
    Real to_second = distance2_to_box(&seeker->places, children[1].low, children[1].high);
    unsigned first = lanes_within(seeker, children[0].reach2, to_first);
    unsigned second = lanes_within(seeker, children[1].reach2, to_second);
    if (!first || !second)
        return first ? &children[0] : second ? &children[1] : NULL;
    /* Following one lane until it is content bounds the walk, however far apart the targets are. */
    uint32_t nearer = seeker->kind == SEEK_NEAREST_FIRST &&
                      lanes_of(to_second < to_first) >> first_lane(first | second) & 1;
    seeker->stack[seeker->depth++] = box->link + 1 - nearer;
    return &children[nearer];
}

/* The next leaf or pile, or NULL. Measure its particles from `places`. */
SHARED const Box *seek(Seeker *seeker, const double period[3])
{
    for (;;) {
        if (seeker->depth == 0 && !move_to_next_image(seeker, period))
            return NULL;
        const Box *box = &seeker->boxes[seeker->depth > 0 ? seeker->stack[--seeker->depth] : 0];
        if (!lanes_reaching(seeker, box))
            continue;
        while (box && box->count == 0)
            box = descend(seeker, box);
        if (box)
            return box;
    }
}

SHARED unsigned lanes_finding_any(Seeker *seeker, const double period[3])
{
    unsigned finding = 0, all = (1U << seeker->lane_count) - 1;
    for (const Box *box; finding != all && (box = seek(seeker, period));)
        finding |= lanes_reaching(seeker, box) & all;
    return finding;
}

/* Lists the targets that must visit the outline's process. */
SHARED void choose_probes(const Scene *scene, uint32_t first_target)
{
    const Search *search = &scene->search;
    Seeker seeker;
    SeekStack stack;
    start_seeking(&seeker, stack, search->is_mutual ? SEEK_MUTUAL : SEEK_IN_ORDER, search->outline, scene,
                  first_target);
    unsigned chosen = lanes_finding_any(&seeker, search->period);
    if (chosen == 0)
        return;
    uint32_t count = (uint32_t)count_bits(chosen);
    reserve(search->chosen_for_peer, count);
    for (uint32_t slot = reserve(&scene->status->probes, count); chosen; chosen &= chosen - 1, slot++)
        if (slot < search->chosen_capacity)
            search->chosen[slot] = search->first + first_target + (uint32_t)first_lane(chosen);
}

SHARED void pack_probe(const Scene *scene, uint32_t probe)
{
    const Search *search = &scene->search;
    uint32_t place = search->chosen[probe], index = particle_at(search, place);
    const double *position = search->bodies[index].position;
    const Probe packed = {{position[0], position[1], position[2]},
                          search->reaches2[index],
                          search->labels ? search->labels[place] : place};
    search->probes[probe] = packed;
}

#endif
