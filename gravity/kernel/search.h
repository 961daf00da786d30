/* The part of the scene that searches for neighbours (doc/solver.md). A particle's reach is the radius that
 * holds its neighbours. */
#ifndef GRAVITY_KERNEL_SEARCH_H
#define GRAVITY_KERNEL_SEARCH_H

#include "math/tree.h"

/* Up to the first of these, a GPU's threads need no more than their default stack. */
enum { FEW_NEIGHBOURS = 32, MOST_NEIGHBOURS = 512 };

/* The squared reach of a particle that has not found enough neighbours. */
#define UNBOUNDED FLT_MAX

/* All that a search reads of a cell. One with more particles than a leaf is a pile: they coincide. */
typedef struct __attribute__((aligned(16))) {
    double low[3], high[3];
    union {
        float reach2; /* the greatest of its particles */
        uint32_t reach2_bits;
    };
    float mass;
    uint32_t link;  /* the first particle, or the first of two children */
    uint32_t count; /* 0 if it has children */
} Box;

SHARED bool is_pile(const Box *box)
{
    return box->count > LEAF_CAPACITY;
}

/* A pile's first particle stands for all. */
SHARED uint32_t distinct_count(const Box *box)
{
    return is_pile(box) ? 1 : box->count;
}

/* A particle on a visit to another process. */
typedef struct __attribute__((aligned(16))) {
    double position[3];
    float reach2;
    uint32_t label; /* what its own process knows it by */
} Probe;

/* A finding about a particle, on its way to a file and in the file's units. */
typedef struct __attribute__((aligned(16))) {
    uint64_t id;
    union {
        float density;
        uint32_t halo;
    };
    float smoothing_length;
} Note;

typedef struct {
    double period[3];    /* 0 for an open axis */
    uint32_t neighbours; /* the particle itself is one */
    const Body *bodies;  /* [particles] */
    Box *boxes;          /* [cells] */
    float *reaches2;     /* [particles] */
    float fixed_reach2;  /* what set_reach gives them all */

    /* A kernel's targets are the visitors, or if those are NULL the particles from place `first` on: in
     * the list if there is one. */
    const Probe *visitors;
    const uint32_t *listed;
    uint32_t first, target_count;
    const uint32_t *count_on_back_end; /* if not NULL, the true count, of which the other is a bound */
    float *findings; /* for each target: its density's sum, or its squared distances to its neighbours */

    Box *outline;   /* this process's, to write; or another's, to choose probes for */
    bool is_mutual; /* engine/search.h */
    /* The places of the targets that must visit, a peer's after another's. Those past the capacity are only
     * counted. */
    uint32_t *chosen, chosen_capacity, *chosen_for_peer;
    Probe *probes;          /* to write; or sent, and now answered */
    const uint32_t *labels; /* [particles]; NULL labels each by its place */
    const float *answers;   /* another process's findings for the probes */

    float *sums; /* [particles]; kernel/density.h */
    Note *notes; /* [particles] */
    double length_unit, density_unit;
} Search;

SHARED uint32_t count_targets(const Search *search)
{
    return search->count_on_back_end ? *search->count_on_back_end : search->target_count;
}

SHARED uint32_t particle_at(const Search *search, uint32_t place)
{
    return search->listed ? search->listed[place] : place;
}

#endif
