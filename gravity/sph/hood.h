/* The neighbourhoods of a team of targets: a vector's lanes, or a warp's threads. The team walks the tree
 * together, and notes which particles of each leaf may be in reach. A CPU keeps one list for the team, and a
 * GPU one for each thread. Either way a target meets its neighbours in the order of the tree, and must itself
 * ignore those that are out of its reach.
 *
 * Each back end adds site_at and list_patches. The second makes a new list, and returns whether that is full,
 * so that the walk must go on once it has been used. */
#ifndef GRAVITY_SPH_HOOD_H
#define GRAVITY_SPH_HOOD_H

#include "kernel/seek.h"

typedef struct __attribute__((aligned(16))) {
    uint32_t first, particles; /* a bit for each from the first on */
    int16_t image[3];
} Patch;

constexpr uint32_t MOST_PATCHES = LANE_COUNT > 1 ? 256 : 64;

/* Like the stack, these are apart so that a GPU can keep the Hood in registers. */
typedef Patch Patches[MOST_PATCHES];

typedef struct {
    Seeker seeker;
    uint32_t first_target;
    Patch *patches;
    uint32_t patch_count;
    bool is_under_way; /* in a GPU's walk of the present image */
} Hood;

/* Returns false for a team with no targets. Spare lanes repeat the last, and spare threads find nothing. */
SHARED bool start_hood(Hood *hood, SeekStack stack, Patches patches, SeekKind kind, const Scene *scene,
                       uint32_t member)
{
    const TeamShare share = share_of_team(count_targets(&scene->search), member);
    if (share.begin >= share.end)
        return false;
    hood->first_target = LESSER(share.own, share.end - 1);
    hood->patches = patches;
    hood->is_under_way = false;
    start_seeking(&hood->seeker, stack, kind, scene->search.boxes, scene, hood->first_target);
    hood->seeker.is_team = true;
    if (share.own >= share.end)
        hood->seeker.lane_count = 0;
    return true;
}

SHARED uint32_t target_in_lane(const Hood *hood, int lane)
{
    int last = GREATER(hood->seeker.lane_count - 1, 0);
    return hood->first_target + (uint32_t)LESSER(lane, last);
}

SHARED uint32_t particle_in_lane(const Scene *scene, const Hood *hood, int lane)
{
    return particle_at(&scene->search, scene->search.first + target_in_lane(hood, lane));
}

SHARED void add_patch(Hood *hood, uint32_t first, uint32_t particles)
{
    const int *image = hood->seeker.image;
    const Patch patch = {first, particles, {(int16_t)image[0], (int16_t)image[1], (int16_t)image[2]}};
    if (particles)
        hood->patches[hood->patch_count++] = patch;
}

/* A pass over the list. */
typedef struct {
    Places places; /* of the targets, as the patch's image sees them */
    uint32_t next_patch, first, particles;
    uint32_t index; /* of the present neighbour */
} Tour;

SHARED void start_tour(const Hood *hood, Tour *tour)
{
    tour->places = hood->seeker.home;
    tour->next_patch = tour->first = tour->particles = 0;
}

SHARED bool next_neighbour(const Scene *scene, const Hood *hood, Tour *tour)
{
    const double *period = scene->search.period;
    if (!tour->particles) {
        if (tour->next_patch == hood->patch_count)
            return false;
        const Patch patch = hood->patches[tour->next_patch++];
        tour->first = patch.first;
        tour->particles = patch.particles;
        if (scene->gas.has_images) {
            UNROLL
            for (int axis = 0; axis < 3; axis++)
                shift_places(&tour->places, &hood->seeker.home, axis, patch.image[axis], period[axis]);
        }
    }
    tour->index = tour->first + (uint32_t)first_lane(tour->particles);
    tour->particles &= tour->particles - 1;
    return true;
}

/* The targets' Fluids. */
typedef struct {
    Real velocity[3], volume, sound_speed, limiter, correction, rung;
} Fluids;

SHARED Fluids fluids_of_targets(const Scene *scene, const Hood *hood)
{
    const Search *search = &scene->search;
    Fluids all = {};
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        const Fluid fluid =
            search->visitors
                ? ((const Fluid *)(search->visitors + search->target_count))[target_in_lane(hood, lane)]
                : scene->gas.fluids[particle_in_lane(scene, hood, lane)];
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            IN_LANE(all.velocity[axis], lane) = fluid.velocity[axis];
        IN_LANE(all.volume, lane) = fluid.volume;
        IN_LANE(all.sound_speed, lane) = fluid.sound_speed;
        IN_LANE(all.limiter, lane) = fluid.limiter;
        IN_LANE(all.correction, lane) = fluid.correction;
        IN_LANE(all.rung, lane) = fluid.rung;
    }
    return all;
}

SHARED void store_sums(const Scene *scene, const Hood *hood, const Real *sums, int count)
{
    for (int lane = 0; lane < LANE_COUNT && lane < hood->seeker.lane_count; lane++) {
        Sums own = {};
        UNROLL
        for (int sum = 0; sum < count; sum++)
            own.of[sum] = IN_LANE(sums[sum], lane);
        uint32_t place =
            scene->search.visitors ? target_in_lane(hood, lane) : particle_in_lane(scene, hood, lane);
        scene->gas.sums[place] = own;
    }
}

#endif
