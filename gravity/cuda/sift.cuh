/* The GPU's part of sph/hood.h. */
#ifndef GRAVITY_CUDA_SIFT_CUH
#define GRAVITY_CUDA_SIFT_CUH

#include "cuda/grid.cuh"
#include "kernel/seek.h"

typedef struct __attribute__((aligned(16))) {
    float offset[3], reach2;
} Ball;

/* About the leaf's corner, and wider by more than the rounding of that. */
SHARED Ball ball_near(const Box *leaf, const double centre[3], float reach2, float slack2)
{
    Ball ball;
    offset_between(leaf->low, centre, ball.offset);
    ball.reach2 = 1.0002F * reach2 + slack2;
    return ball;
}

/* A bit for each of the leaf's sites that may be within this thread's reach. Each thread holds a site, and
 * the warp takes in turn the few targets that reach the leaf. */
SHARED uint32_t sift_leaf(const Seeker *seeker, const Box *leaf, const Body *sites)
{
    __shared__ Ball targets[THREADS];
    const uint32_t lane = lane_number();
    const float slack2 = 1e-9F * distance2_between(leaf->low, leaf->high);
    const double place[3] = {seeker->places.along[0][0], seeker->places.along[1][0],
                             seeker->places.along[2][0]};
    const Body site = load_whole(&sites[LESSER(lane, leaf->count - 1)]);
    const Ball source = ball_near(leaf, site.position, site.softening, slack2);
    targets[threadIdx.x] = ball_near(leaf, place, seeker->reach2, slack2);
    __syncwarp();
    uint32_t particles = 0;
    for (unsigned waiting = seeker->lanes; waiting;) {
        const uint32_t turn = 31 - __clz((int)waiting);
        waiting ^= 1U << turn;
        const Ball target = targets[threadIdx.x - lane + turn];
        const float apart[3] = {source.offset[0] - target.offset[0], source.offset[1] - target.offset[1],
                                source.offset[2] - target.offset[2]};
        const float reach2 =
            seeker->kind == SEEK_MUTUAL ? fmaxf(target.reach2, source.reach2) : target.reach2;
        const uint32_t near = __ballot_sync(ALL_LANES, norm2(apart) < reach2);
        particles = turn == lane ? near : particles;
    }
    __syncwarp();
    return particles & ALL_LANES >> (WARP - leaf->count);
}

#endif
