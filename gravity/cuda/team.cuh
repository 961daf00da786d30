/* How a team of lanes turns a target's list of multipoles into its local expansion. `cell` and `list` are the
 * same throughout a team; a team without work has NOWHERE and an empty list. */
#ifndef GRAVITY_CUDA_TEAM_CUH
#define GRAVITY_CUDA_TEAM_CUH

#include "cuda/grid.cuh"
#include "math/expansion.h"

enum { TEAM = 8 };

/* Halves the terms that each lane holds, trading the other half with a neighbour. */
template <int distance, int kept> SHARED void fold_team(Scalar *sums)
{
    if constexpr (distance > 0) {
        bool upper = lane_number() & distance;
        UNROLL
        for (int index = 0; index < kept; index++) {
            Scalar low = sums[index], high = sums[kept + index];
            sums[index] = (upper ? high : low) + __shfl_xor_sync(ALL_LANES, upper ? low : high, distance);
        }
        fold_team<distance / 2, kept / 2>(sums);
    }
}

/* The lanes of each TEAM hold the folded sums for the terms from `first` up to `end`, `share` to a lane. */
template <int share>
SHARED void store_shares(const Pass &pass, uint32_t cell, uint32_t team, Scalar *sums, uint32_t first,
                         uint32_t end)
{
    uint32_t member = lane_number() % team;
    for (uint32_t distance = TEAM; distance < team; distance *= 2) {
        UNROLL
        for (int index = 0; index < share; index++)
            sums[index] += __shfl_xor_sync(ALL_LANES, sums[index], (int)distance);
    }
    UNROLL
    for (uint32_t index = 0; index < share; index++)
        if (cell != NOWHERE && first + member * share + index < end)
            local_of(pass, cell)->terms[first + member * share + index] = sums[index];
}

#ifndef PRECISE

constexpr size_t SCRATCH_PER_THREAD = 0;

SHARED void expand(const Scene &scene, const Pass &pass, uint32_t cell, List list, uint32_t team, Scalar *)
{
    enum { SHARE = (TERMS + TEAM - 1) / TEAM };
    Scalar sums[SHARE * TEAM] = {};
    const Cell *target = &scene.tree.cells[cell == NOWHERE ? 0 : cell];
    uint32_t member = lane_number() % team;
    const uint32_t *items = pass.items + list.first;
    uint32_t next = member < list.count ? items[member] : 0,
             ahead = member + team < list.count ? items[member + team] : next;
    for (uint32_t item = member; item < list.count; item += team) {
        const Cell source = load_whole(&scene.sources.cells[next]);
        const Moments moments = *moments_in(&scene.sources, next);
        next = ahead;
        if (item + 2 * team < list.count)
            ahead = items[item + 2 * team];
        Scalar offset[3];
        offset_between(source.centre, target->centre, offset);
        add_multipole_to_local(sums, ORDER, target->radius, offset, moments.value, source.radius);
    }
    fold_team<TEAM / 2, SHARE * TEAM / 2>(sums);
    store_shares<SHARE>(pass, cell, team, sums, 0, sizeof(Local) / sizeof(Scalar));
}

#else

/* Here the derivatives, the multipole and the sums would each fill the registers. So the derivatives lie in
 * scratch, the multipole is read an order at a time, and the sums are taken in bands of orders, each of which
 * the team folds at once. An odd count keeps a warp's derivatives in different banks. */
constexpr size_t SCRATCH_PER_THREAD = TERMS | 1;

static_assert(WHOLE_TERMS == STORED_TERMS, "a term is read from the slot of its number");

struct Encounter {
    const Scalar *derivatives;
    const double2 *stored;
    Scalar mass;
    Scalar inverse, ratio, target_ratio; /* one over the distance, and each radius over the distance */
};

/* A lane's share of the orders from `low` to `high` of the local expansion. */
template <int low, int high> struct Band {
    static constexpr int FIRST = low * low, COUNT = TERMS_OF(high) - FIRST, SHARE = (COUNT + TEAM - 1) / TEAM;
    Scalar share[SHARE] = {};

    template <int k, int n = low>
    SHARED void apply_to_band(const Encounter &source, const Scalar *multipole, Scalar *sums)
    {
        if constexpr (n <= high && n + k <= ORDER) {
            apply_order(multipole, k, source.derivatives, n, sums + n * n - FIRST);
            apply_to_band<k, n + 1>(source, multipole, sums);
        }
    }

    template <int k> SHARED void add_orders_from(const Encounter &source, Scalar scale, Scalar *sums)
    {
        if constexpr (low + k <= ORDER) {
            __syncwarp(); /* or the compiler would keep what it has read in registers */
            Scalar stored[MOMENT_SLOTS], multipole[TERMS];
            UNROLL
            for (int pair = (k * k - DIPOLE_TERMS) / 2; 2 * pair < TERMS_OF(k) - DIPOLE_TERMS; pair++) {
                const double2 loaded = source.stored[pair];
                stored[2 * pair] = loaded.x;
                stored[2 * pair + 1] = loaded.y;
            }
            rescale_stored_order(stored, k, scale, multipole);
            apply_to_band<k>(source, multipole, sums);
            add_orders_from<k + 1>(source, scale * source.ratio, sums);
        }
    }

    __device__ __forceinline__ void add(const Encounter &source, Scalar *scale)
    {
        __syncwarp();
        Scalar sums[SHARE * TEAM] = {};
        UNROLL
        for (int index = 0; index < COUNT; index++)
            sums[index] = source.mass * source.derivatives[FIRST + index];
        add_orders_from<2>(source, source.ratio * source.ratio, sums);
        UNROLL
        for (int n = low; n <= high; n++) {
            UNROLL
            for (int place = 0; place <= 2 * high; place++)
                if (place <= 2 * n)
                    sums[n * n + place - FIRST] *= *scale;
            *scale *= n == 0 ? source.inverse : source.target_ratio;
        }
        fold_team<TEAM / 2, SHARE * TEAM / 2>(sums);
        UNROLL
        for (int index = 0; index < SHARE; index++)
            share[index] += sums[index];
    }

    __device__ __forceinline__ void store(const Pass &pass, uint32_t cell, uint32_t team)
    {
        store_shares<SHARE>(pass, cell, team, share, FIRST, FIRST + COUNT);
    }
};

/* A lane that has no item takes another's, at an infinite distance. */
SHARED Encounter take_encounter(const Scene &scene, const Cell *target, const uint32_t *item,
                                unsigned busy_lanes, Scalar *derivatives)
{
    uint32_t own = item ? *item : 0, borrowed = __shfl_sync(ALL_LANES, own, __ffs((int)busy_lanes) - 1);
    uint32_t index = item ? own : borrowed;
    const Cell source = load_whole(&scene.sources.cells[index]);
    const Moments *moments = moments_in(&scene.sources, index);
    Scalar mass = moments->value[0], offset[3];
    offset_between(source.centre, target->centre, offset);
    Scalar inverse = item ? real_rsqrt(real_norm2(offset)) : 0;
    Scalar unit[3] = {offset[0] * inverse, offset[1] * inverse, offset[2] * inverse};
    inverse_distance_derivatives(unit, derivatives);
    return {derivatives, (const double2 *)moments, mass,
            inverse,     source.radius * inverse,  target->radius * inverse};
}

template <typename... Bands>
SHARED void expand_in_bands(const Scene &scene, const Pass &pass, uint32_t cell, List list, uint32_t team,
                            Scalar *scratch, Bands... bands)
{
    const Cell *target = &scene.tree.cells[cell == NOWHERE ? 0 : cell];
    for (uint32_t item = lane_number() % team, busy; (busy = __ballot_sync(ALL_LANES, item < list.count));
         item += team) {
        const uint32_t *own = item < list.count ? &pass.items[list.first + item] : nullptr;
        const Encounter source = take_encounter(scene, target, own, busy, scratch);
        Scalar scale = source.inverse;
        (bands.add(source, &scale), ...);
    }
    (bands.store(pass, cell, team), ...);
}

SHARED void expand(const Scene &scene, const Pass &pass, uint32_t cell, List list, uint32_t team,
                   Scalar *scratch)
{
    expand_in_bands(scene, pass, cell, list, team, scratch, Band<0, 4>(), Band<5, 6>(), Band<7, 8>(),
                    Band<9, ORDER>());
    if (uint32_t slot = TERMS + lane_number() % team;
        cell != NOWHERE && slot < sizeof(Local) / sizeof(Scalar))
        local_of(pass, cell)->terms[slot] = 0;
}

#endif

#endif
