/* The GPU's part of sph/hood.h. A warp shares the work of loading each box and site and of making it a float
 * offset from the first target. Reaches are widened by more than the rounding of that. */
#ifndef GRAVITY_CUDA_HOOD_CUH
#define GRAVITY_CUDA_HOOD_CUH

#include "cuda/grid.cuh"
#include "sph/hood.h"

typedef struct __attribute__((aligned(16))) {
    float offset[3], reach2;
} Ball;

/* The words of a Box, with a float for each double. */
constexpr uint32_t BOX_WORDS = sizeof(Box) / sizeof(double),
                   REACH_WORD = offsetof(Box, reach2) / sizeof(double);
typedef struct __attribute__((aligned(16))) {
    float low[3], high[3], reach2, unused;
} NearBox;
static_assert(sizeof(NearBox) == BOX_WORDS * sizeof(float) &&
              offsetof(NearBox, reach2) == REACH_WORD * sizeof(float));

/* A cell, and the threads that reach it. */
typedef struct {
    uint32_t link, count;
    unsigned lanes;
} Visit;

/* A warp's shared memory. */
typedef struct __attribute__((aligned(16))) {
    NearBox children[2];
    Ball targets[WARP];
    uint32_t found[WARP];
    uint32_t links[MOST_LEVELS + 1], lanes[MOST_LEVELS + 1]; /* the Visits still to make */
    uint8_t counts[MOST_LEVELS + 1];
} Bench;

/* The team's frame in one image. */
typedef struct {
    double origin[3], word_origin; /* the second is for this thread's word of a Box */
    float slack;
    Ball own;
} Frame;

SHARED Body site_at(const Scene *scene, uint32_t index)
{
    return load_whole(&scene->gas.sites[index]);
}

SHARED float widened(float reach2, float slack)
{
    float reach = 1.00001F * sqrtf(reach2) + slack;
    return reach * reach;
}

SHARED Frame frame_of(const Seeker *seeker)
{
    Frame frame;
    float extent = 0;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        frame.origin[axis] = __shfl_sync(ALL_LANES, seeker->places.along[axis][0], 0);
        frame.own.offset[axis] = to_scalar(seeker->places.along[axis][0] - frame.origin[axis]);
        extent += fabsf(frame.own.offset[axis]);
    }
    uint32_t axis = lane_number() % BOX_WORDS % 3;
    frame.word_origin = axis == 0 ? frame.origin[0] : axis == 1 ? frame.origin[1] : frame.origin[2];
    frame.slack = 2 * FLT_EPSILON * extent;
    for (int distance = 1; distance < WARP; distance *= 2)
        frame.slack = fmaxf(frame.slack, __shfl_xor_sync(ALL_LANES, frame.slack, distance));
    frame.own.reach2 = widened(seeker->reach2, frame.slack);
    return frame;
}

SHARED Visit visit_of(const Box *box, const NearBox &near, const Ball &own, bool is_mutual, unsigned lanes)
{
    float gap[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        gap[axis] = own.offset[axis] - fminf(fmaxf(own.offset[axis], near.low[axis]), near.high[axis]);
    bool reaches = norm2(gap) < (is_mutual ? fmaxf(own.reach2, near.reach2) : own.reach2);
    return {box->link, box->count, lanes & __ballot_sync(ALL_LANES, reaches)};
}

/* Returns a child in reach, if any, and leaves the other for later. */
SHARED Visit descend_as_warp(const Box *children, const Frame &frame, bool is_mutual, unsigned lanes,
                             Bench &bench, uint32_t &depth)
{
    const uint32_t word = lane_number() % (2 * BOX_WORDS);
    const double value = ((const double *)children)[word];
    const float near = to_scalar(value - frame.word_origin);
    float reach2;
    memcpy(&reach2, &value, sizeof reach2);
    ((float *)bench.children)[word] =
        is_mutual && word % BOX_WORDS == REACH_WORD ? widened(reach2, frame.slack) : near;
    __syncwarp();
    const Visit first = visit_of(&children[0], bench.children[0], frame.own, is_mutual, lanes);
    const Visit second = visit_of(&children[1], bench.children[1], frame.own, is_mutual, lanes);
    if (!first.lanes)
        return second;
    bench.links[depth] = second.link;
    bench.lanes[depth] = second.lanes;
    bench.counts[depth] = (uint8_t)second.count;
    depth += second.lanes != 0;
    return first;
}

/* A bit for each of the leaf's sites that may be within this thread's reach. Each thread holds a site, and
 * the warp takes in turn the few targets that reach the leaf. */
SHARED uint32_t sift_leaf(const Scene *scene, const Visit &leaf, const Frame &frame, bool is_mutual,
                          Bench &bench)
{
    constexpr int AT_ONCE = 4;
    const Body site = site_at(scene, leaf.link + LESSER(lane_number(), leaf.count - 1));
    const uint32_t own_turn = lanes_before(leaf.lanes), turns = __popc(leaf.lanes);
    const bool takes_turn = leaf.lanes >> lane_number() & 1;
    if (takes_turn)
        bench.targets[own_turn] = frame.own;
    Ball source;
    offset_between(frame.origin, site.position, source.offset);
    source.reach2 = widened(site.softening, frame.slack);
    __syncwarp();
    KEEP_ROLLED
    for (uint32_t turn = 0; turn < turns; turn += AT_ONCE) {
        uint32_t found[AT_ONCE];
        UNROLL
        for (int next = 0; next < AT_ONCE; next++) {
            const Ball target = bench.targets[turn + next];
            const float apart[3] = {source.offset[0] - target.offset[0], source.offset[1] - target.offset[1],
                                    source.offset[2] - target.offset[2]};
            found[next] = __ballot_sync(
                ALL_LANES, norm2(apart) < (is_mutual ? fmaxf(target.reach2, source.reach2) : target.reach2));
        }
        *(uint4 *)&bench.found[turn] = {found[0], found[1], found[2], found[3]};
    }
    return takes_turn ? bench.found[own_turn] & ALL_LANES >> (WARP - leaf.count) : 0;
}

SHARED bool list_patches(const Scene *scene, Hood *hood)
{
    __shared__ Bench benches[WARPS];
    Bench &bench = benches[threadIdx.x / WARP];
    Seeker *seeker = &hood->seeker;
    const bool is_mutual = seeker->kind == SEEK_MUTUAL;
    uint32_t &depth = seeker->depth;
    hood->patch_count = 0;
    do {
        const Frame frame = frame_of(seeker);
        if (!hood->is_under_way) {
            depth = 1;
            bench.links[0] = seeker->boxes->link;
            bench.counts[0] = (uint8_t)seeker->boxes->count;
            bench.lanes[0] = members_of(true, seeker->lane_count > 0);
        }
        while (depth > 0) {
            depth--;
            Visit visit = {bench.links[depth], bench.counts[depth], bench.lanes[depth]};
            while (visit.lanes && visit.count == 0)
                visit =
                    descend_as_warp(seeker->boxes + visit.link, frame, is_mutual, visit.lanes, bench, depth);
            if (!visit.lanes)
                continue;
            add_patch(hood, visit.link, sift_leaf(scene, visit, frame, is_mutual, bench));
            hood->is_under_way = __any_sync(ALL_LANES, hood->patch_count == MOST_PATCHES);
            if (hood->is_under_way)
                return true;
        }
        hood->is_under_way = false;
    } while (move_to_next_image(seeker, scene->search.period));
    return false;
}

#endif
