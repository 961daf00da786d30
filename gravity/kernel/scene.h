/* All that a kernel sees. The engine fills it in; its pointers lead to back-end memory. */
#ifndef GRAVITY_KERNEL_SCENE_H
#define GRAVITY_KERNEL_SCENE_H

#include "engine/report.h"
#include "math/acceptance.h"
#include "math/key.h"
#include "math/timestep.h"

/* Each level uses up a bit of the two keys, or halves a count. */
enum { MOST_LEVELS = 6 * KEY_AXIS_BITS + 32 };

/* What a process knows of its own cell beyond the Cell. */
typedef struct __attribute__((aligned(16))) {
    double low[3], high[3];
    uint32_t first; /* particle */
    uint32_t parent;
    float allowance;
    uint32_t slot; /* in the outline or pruned tree being written; NOWHERE if left out */
} Node;

/* An outline is the top of a process's tree: enough for others to tell what its particles need. */
typedef struct {
    double low[3], high[3];
    float allowance, softening;
    uint32_t link; /* the first of two children, or NOWHERE */
    uint32_t skip; /* what follows this region and its descendants, or NOWHERE */
} Region;

/* Stands for the particles from `key` up to the same process's next sample. */
typedef struct {
    uint64_t key;
    double work;
} WorkSample;

typedef struct {
    uint32_t begin, end;
} IndexRange;

typedef enum {
    FLAG_LONG_TIES = 1,  /* too many equal keys in a row to order them on the spot */
    FLAG_CELLS_FULL = 2, /* the tree is incomplete */
    FLAG_LISTS_FULL = 4, /* the walk is incomplete, and no particle was changed */
    FLAG_WRONGLY_PRUNED = 8,
} Flag;

/* What kernels tell the engine, and each other. */
typedef struct {
    Tally tally;
    Interactions interactions;
    uint32_t flags;
    uint32_t written_cells, written_bodies; /* of an outline or a pruned tree, the root aside */
    uint32_t level_size[MOST_LEVELS + 1];   /* cells are numbered level by level; ends with a zero */
} Status;

typedef struct {
    Body *bodies;
    Motion *motions;
    Force *forces;
} Particles;

typedef struct {
    Status *status;

    uint32_t count;
    Particles now, spare;
    Particle *transit; /* shares its memory with `spare` */
    uint32_t transit_first;

    Cube cube;
    uint64_t *keys, *spare_keys;
    uint32_t *order, *spare_order;
    bool sorts_long_ties;
    float *allowances; /* of each particle's leaf; shares its memory with `spare_order` */

    Forest tree;
    Node *nodes;
    uint32_t cell_count, cell_capacity;
    struct PowerForm *power_form;

    Kick opening_kick, kick; /* the second closes a step, and says which particles want forces */
    bool owes_kick;
    RungRule rungs;
    double drift;
    double error_share; /* of a particle's acceleration, for one interaction; 0 for rough forces */

    KeyRange *ranges; /* to locate; or to compute forces for, and then ascending and apart */
    IndexRange *located;
    uint32_t range_count;
    WorkSample *samples;
    uint32_t sample_count;

    Region *outline; /* this process's, to write; or another's, to prune for */
    Forest pruned;

    Forest sources;
    bool adds_forces;        /* to those of an earlier pass */
    uint32_t list_doublings; /* how often the walk has run out of room */
} Scene;

/* The cells from `begin` up to `end`. */
typedef struct {
    uint32_t depth, begin, end;
} Level;

SHARED Level top_level(const Status *status)
{
    Level level = {0, 0, status->level_size[0]};
    return level;
}

/* Empty below the last. A full tree stays incomplete, so nothing follows the level that overflowed. */
SHARED Level level_below(const Scene *scene, Level level)
{
    Level below = {level.depth + 1, level.end, level.end + scene->status->level_size[level.depth + 1]};
    if (below.end > scene->cell_capacity)
        below.end = below.begin;
    return below;
}

/* Empty above the first. */
SHARED Level level_above(const Scene *scene, Level level)
{
    Level above = {level.depth - 1, level.begin, level.begin};
    if (level.depth > 0)
        above.begin -= scene->status->level_size[above.depth];
    return above;
}

SHARED Level bottom_level(const Scene *scene)
{
    Level level = top_level(scene->status);
    while (level.end < scene->cell_count)
        level = level_below(scene, level);
    return level;
}

#endif
