/* All that a kernel sees. The engine fills it in; its pointers lead to back-end memory. */
#ifndef GRAVITY_KERNEL_SCENE_H
#define GRAVITY_KERNEL_SCENE_H

#include "kernel/gas_scene.h"
#include "kernel/report.h"
#include "kernel/search.h"
#include "math/acceptance.h"
#include "math/ewald.h"
#include "math/key.h"
#include "math/outlook.h"
#include "math/space.h"
#include "math/timestep.h"

/* Each level uses up a bit of the two keys, or of the particles' places. */
enum { MOST_LEVELS = 6 * KEY_AXIS_BITS + 32 };

/* What a process knows of its own cell beyond the Cell. */
typedef struct __attribute__((aligned(16))) {
    double low[3], high[3];
    uint32_t first; /* particle */
    uint32_t parent;
    float allowance;
    uint32_t outline_link; /* in the outline being written, or NOWHERE */
} Node;

/* Where a cell splits. Fork f lies between leaves f and f + 1, and its children are cells 2f + 1 and 2f + 2.
 */
typedef struct {
    uint32_t split; /* the first particle of the second child */
    uint32_t depth; /* of the bit that tells the children apart */
    uint32_t first_leaf, last_leaf;
    uint32_t arrivals;
    float built_radius;
} Fork;

/* An outline is the top of a process's tree: enough for others to tell what its particles need. */
typedef struct {
    double low[3], high[3];
    float allowance, softening;
    uint32_t link; /* the first of two children, or NOWHERE */
    uint32_t skip; /* what follows this region and its descendants, or NOWHERE */
} Region;

/* In which images of a cell an outline needs more than its multipole (kernel/prune.h). */
typedef struct {
    uint32_t refused;
    uint32_t opened; /* refused, as are all its ancestors */
    uint32_t link;   /* of the first that is opened, among the copy's new cells or bodies */
} Opening;

/* The kernels that prune are too short to fill a GPU, so they take several outlines at once. */
enum { MOST_PRUNINGS = 8 };

/* Of a pruned tree, without its roots. */
typedef struct {
    uint32_t cells, bodies;
} CopySize;

/* Where another process's tree lies among the sources. */
typedef struct {
    uint32_t first_root, first_cell, first_body;
} Graft;

/* The far lattice of a periodic box (math/lattice.h). */
typedef struct {
    int degree;
    uint32_t terms; /* 0 with open boundaries */
    double *rows;   /* of moments, each for a run of particles or for a process */
    uint32_t row_count, particles_per_row;
    uint32_t stride; /* between the rows that are still to be added up */
    const Coupling *couplings;
    void *series; /* of the grade's Scalars */
} Lattice;

/* Stands for the particles from `key` up to the same process's next sample. */
typedef struct {
    uint64_t key;
    double evaluations; /* of their forces in a big step */
    double cost;        /* the work counted for one evaluation thereabouts; 0 if there was none */
} WorkSample;

/* The work counted for a stretch of the sorted particles, since the last decomposition. */
typedef struct {
    uint64_t evaluations, work;
} Account;

enum { ACCOUNTS = 512 };

typedef struct {
    uint32_t begin, end;
} IndexRange;

/* A part of the curve that is on the device while the rest is not (engine/tour.h). */
typedef struct {
    IndexRange particles, leaves;
    IndexRange cells; /* holds all that a walk of those leaves makes lists for */
} Stretch;

/* Beyond a stretch's ends, its walk meets the cells that straddle them, and their siblings. */
enum { LARGEST_WALKED = 8192, STRETCH_MARGIN = LARGEST_WALKED + LEAF_CAPACITY };

typedef enum {
    FLAG_LONG_TIES = 1,  /* too many equal keys in a row to order them on the spot */
    FLAG_LISTS_FULL = 2, /* the walk is incomplete, and the pass must be repeated */
    FLAG_WRONGLY_PRUNED = 4,
    FLAG_OUT_OF_RANGE = 8, /* a note does not fit a float */
    FLAG_TOO_MANY_COPIES = 16,
} Flag;

/* What kernels tell the engine, and each other. */
typedef struct {
    Tally tally;
    uint32_t fork_count, deepest_fork;
    uint32_t outlined_cells; /* the root aside */
    uint32_t probes;
    CopySize copies[MOST_PRUNINGS];
    uint32_t flags;
    uint32_t leavers;
    uint32_t active_gas, other_families, unsettled_gas; /* the second is 1 if not all particles are gas */
    uint64_t strain; /* the work that a refitted tree's swollen cells add, in particles' forces */
    Interactions interactions;
} Status;

typedef struct {
    Body *bodies;
    Motion *motions;
    Force *forces;
} Particles;

/* Back-end memory that nothing else needs for now. */
typedef struct {
    char *start;
    size_t size;
} Room;

#define WHOLE_LINES(size) (((size) + 127) / 128 * 128)

/* NULL if it does not fit. */
static inline void *room_take(Room *room, size_t size)
{
    size = WHOLE_LINES(size);
    if (!room->start || size > room->size)
        return NULL;
    char *block = room->start;
    *room = (Room){block + size, room->size - size};
    return block;
}

typedef struct {
    Status *status;
    Grade grade;
    Room room;

    uint32_t count;
    Particles now, spare;
    Particle *transit; /* shares its memory with `spare` */
    uint32_t transit_first;
    bool packs_by_order; /* `transit_first` is then a place in `order` */

    Cube cube;
    uint64_t *keys, *spare_keys;
    const uint64_t *foreseen_keys; /* and then the fine ones, while a drift is owed (engine/foresight.h) */
    uint32_t *order, *spare_order;
    uint32_t unsorted_bits; /* the low bits of the keys that the sort passed over */
    bool sorts_long_ties, ties_are_settled;
    bool awaits_gather; /* the keys are sorted, but the particles are where `spare_order` says */
    uint8_t *marks;     /* shares its memory with `spare_keys` */
    /* Of each active particle, and then of its leaf. Shares its memory with `spare_order`. */
    float *allowances;
    /* The drift leaves the rungs there, so that a substep need not read the motions again. */
    bool notes_rungs;

    Forest tree;
    Node *nodes;
    Fork *forks;
    uint32_t fork_capacity;
    bool is_refitted;                   /* the particles have moved since the forks were found */
    const struct PowerForm *power_form; /* in host memory */

    Kick opening_kick, kick; /* the second closes a step, and says which particles want forces */
    bool owes_kick;
    RungRule rungs;
    float *encounter_rates; /* if the rungs need them: from an evaluation to its closing kick */
    double drift;
    double period, wrap_limit; /* the side of a periodic box around the origin, or 0; see wrap_into_box */
    double background;         /* see cancel_background */
    SofteningRule softening;
    float tolerance;
    Outlook outlook;
    double error_share; /* of a particle's acceleration, for one interaction; 0 for rough forces */

    KeyRange *ranges; /* to locate; or to compute forces for, and then ascending and apart */
    IndexRange *located;
    uint32_t range_count;
    WorkSample *samples;
    uint32_t sample_count;
    Account *accounts; /* NULL in a job of one process, which has nothing to balance */

    Region *outline; /* this process's, to write; or others', to prune for */
    uint32_t outline_starts[MOST_PRUNINGS];
    Opening *openings; /* CELL_ROOM for each outline */
    uint32_t pruning;  /* the outline whose copy is being filled */
    Forest pruned;     /* its other cells begin at `root_count` */
    bool copy_is_own;  /* it stays in this process, and begins with all the bodies as they are */
    Graft graft;
    Lattice lattice;

    Forest sources;
    Force *remainders; /* in the precise grade: what rounding took from each force so far */
    bool adds_forces;  /* to those of an earlier pass */
    uint32_t list_doublings[GRADE_COUNT]; /* how often the walk has run out of room */
    IndexRange stage;                     /* unless empty, only the leaves that start in it are walked */

    /* All zero, except while particles pass through the device. `now` then holds only those of the window. */
    uint32_t loop_begin;
    Stretch stretch, *stretches;
    uint32_t stretch_length;
    IndexRange window;
    Particles whole;

    Search search;
    GasScene gas;
} Scene;

/* Launches go by the capacity, so that the host need not wait for the count. */
#define LEAF_ROOM(scene) ((scene)->fork_capacity + 1)
#define CELL_ROOM(scene) (2 * (scene)->fork_capacity + 1)

#define LIKELY_FORKS(count) ((count) / (LEAF_CAPACITY * 5 / 8) + 64)

#define IS_STREAMED(scene) ((scene)->window.end > 0)
#define END_OF_LEAVES(scene) (IS_STREAMED(scene) ? (scene)->stretch.leaves.end : LEAF_ROOM(scene))
#define END_OF_CELLS(scene) (IS_STREAMED(scene) ? (scene)->stretch.cells.end : CELL_ROOM(scene))

/* A periodic box is walked with its 26 neighbours. */
#define IMAGE_COUNT(scene) ((scene)->period > 0 ? 27U : 1U)
/* Of cells or bodies in a forest. */
#define MOST_COPIES (UINT32_C(3) << 30)

/* Is there a tree whose cells can be summarised? If not, kernels do nothing and the engine tries again. */
SHARED bool tree_is_whole(const Scene *scene, const Status *status)
{
    return !(status->flags & FLAG_LONG_TIES) && status->fork_count <= scene->fork_capacity;
}

/* A tree strained by half a step's work is not worth walking. */
SHARED bool tree_is_fit(const Scene *scene, const Status *status)
{
    return tree_is_whole(scene, status) && status->strain <= scene->count / 2;
}

SHARED uint32_t leaf_count(const Scene *scene)
{
    return scene->count > 0 && tree_is_whole(scene, scene->status) ? scene->status->fork_count + 1 : 0;
}

SHARED uint32_t cell_count(const Scene *scene)
{
    return scene->count > 0 && tree_is_fit(scene, scene->status) ? 2 * scene->status->fork_count + 1 : 0;
}

/* The cell that holds just these leaves is a child of the deeper fork beside them. */
SHARED uint32_t cell_over(const Scene *scene, uint32_t first_leaf, uint32_t last_leaf)
{
    bool is_first = last_leaf < scene->status->fork_count &&
                    (first_leaf == 0 || scene->forks[last_leaf].depth > scene->forks[first_leaf - 1].depth);
    return is_first ? 2 * last_leaf + 1 : 2 * first_leaf;
}

/* Siblings start at odd numbers, in a tree and in its copies. */
SHARED bool is_first_child(uint32_t cell)
{
    return cell % 2 == 1;
}

#endif
