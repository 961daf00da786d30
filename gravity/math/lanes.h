/* What kernels need to treat a particle in each lane of a Real, be that a vector or one Scalar. */
#ifndef GRAVITY_MATH_LANES_H
#define GRAVITY_MATH_LANES_H

#include "math/real.h"

#ifdef LANES
enum { LANE_COUNT = LANES };
#define IN_LANE(real, lane) ((real)[lane])
#else
enum { LANE_COUNT = 1 };
#define IN_LANE(real, lane) (real)

SHARED Real real_load(const Scalar *values)
{
    return *values;
}

/* fminf is one instruction only on a GPU. */
#ifdef __CUDA_ARCH__
#define real_lesser fminf
#define real_greater fmaxf
#else
SHARED Real real_lesser(Real first, Real second)
{
    return LESSER(first, second);
}

SHARED Real real_greater(Real first, Real second)
{
    return GREATER(first, second);
}
#endif

SHARED unsigned lanes_of(Mask condition)
{
    return condition != 0;
}
#endif

/* A team is the targets that walk a tree together: the lanes of a vector, or the threads of a warp. */
enum { TEAMS_TO_FILL_GPU = 3072 }; /* an H100 runs them all at once */

#ifdef __CUDA_ARCH__
enum { TEAM_SIZE = 32 };

/* Few targets are spread over many warps, whose walks are then shorter. */
SHARED uint32_t targets_per_team(uint32_t count)
{
    return LESSER(count / TEAMS_TO_FILL_GPU + 1, (uint32_t)TEAM_SIZE);
}

SHARED unsigned members_of(Mask condition, bool takes_part)
{
    return __ballot_sync(0xffffffffU, condition && takes_part);
}

SHARED int first_lane(unsigned lanes)
{
    return __ffs((int)lanes) - 1;
}
#else
enum { TEAM_SIZE = LANE_COUNT };

SHARED uint32_t targets_per_team([[maybe_unused]] uint32_t count)
{
    return TEAM_SIZE;
}

SHARED unsigned members_of(Mask condition, [[maybe_unused]] bool takes_part)
{
    return lanes_of(condition);
}

SHARED int first_lane(unsigned lanes)
{
    return __builtin_ctz(lanes);
}
#endif

/* The targets of a member's team. They are none if `begin` is not below `end`. */
typedef struct {
    uint32_t begin, end;
    uint32_t own; /* the member's first; not below `end` for a spare thread */
} TeamShare;

SHARED TeamShare share_of_team(uint32_t count, uint32_t member)
{
    uint32_t width = targets_per_team(count), begin = member / TEAM_SIZE * width;
    TeamShare share = {begin, LESSER(begin + width, count), begin + member % TEAM_SIZE};
    return share;
}

/* The compiler vectorises these loops, but only if it has not unrolled them first. The index is `lane`. */
#define FOR_EACH_LANE KEEP_ROLLED for (int lane = 0; lane < LANE_COUNT; lane++)

typedef struct __attribute__((aligned(8 * LANE_COUNT))) {
    double along[3][LANE_COUNT];
} Places;

SHARED void shift_places(Places *places, const Places *home, int axis, int image, double period)
{
    FOR_EACH_LANE
    {
        places->along[axis][lane] = home->along[axis][lane] + image * period;
    }
}

SHARED double gap_along(double place, double low, double high)
{
    double above_low = GREATER(place, low);
    return place - LESSER(above_low, high);
}

/* Squared distances are found in double precision and then rounded. So no particle seems nearer than its box,
 * and far from a cluster its particles tie, which ends a search. */
SHARED Real distance2_to_point(const Places *places, const double point[3])
{
    Scalar result[LANE_COUNT];
    FOR_EACH_LANE
    {
        double x = places->along[0][lane] - point[0], y = places->along[1][lane] - point[1];
        double z = places->along[2][lane] - point[2];
        result[lane] = to_scalar(x * x + y * y + z * z);
    }
    return real_load(result);
}

/* Returns its square too, which may differ from distance2_to_point in the last bits. */
SHARED Real offset_to_point(const Places *places, const double point[3], Real offset[3])
{
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        Scalar result[LANE_COUNT];
        FOR_EACH_LANE
        {
            result[lane] = to_scalar(point[axis] - places->along[axis][lane]);
        }
        offset[axis] = real_load(result);
    }
    return real_norm2(offset);
}

SHARED Real distance2_to_box(const Places *places, const double low[3], const double high[3])
{
    Scalar result[LANE_COUNT];
    FOR_EACH_LANE
    {
        double x = gap_along(places->along[0][lane], low[0], high[0]);
        double y = gap_along(places->along[1][lane], low[1], high[1]);
        double z = gap_along(places->along[2][lane], low[2], high[2]);
        result[lane] = to_scalar(x * x + y * y + z * z);
    }
    return real_load(result);
}

SHARED Real distance2_to_slab(const double places[LANE_COUNT], double low, double high)
{
    Scalar result[LANE_COUNT];
    FOR_EACH_LANE
    {
        double gap = gap_along(places[lane], low, high);
        result[lane] = (Scalar)(gap * gap);
    }
    return real_load(result);
}

#endif
