/* Arrays that a map places, and sparse arrays, whose elements are inserted and deleted. */
#ifndef WHIMBREL_ARRAY_H
#define WHIMBREL_ARRAY_H

#include <whimbrel/callback.h>

typedef struct WhimPoint {
    int64_t x, y, z;
} WhimPoint;

/* What a map is asked. An array counts as a grid along x. */
typedef struct WhimMapQuery {
    int64_t index, size;
    WhimPoint point, shape;
    int worker_count; /* of the whole job */
} WhimMapQuery;

typedef struct WhimMap {
    WhimEntry entry;
    int (*place)(const WhimMapQuery *element);
} WhimMap;

/* Defines a map. Its body sees `const WhimMapQuery *element`, and returns the worker on which that element
 * starts, as rank * whim_worker_count() + worker:
 *
 *     WHIM_MAP(by_column) { return (int)(element->point.x % element->worker_count); }
 *
 * Every worker calls it, at any time, and must get the same answer. Map names are global. */
#define WHIM_MAP(map)                                                       \
    WHIM_DECLARE_MAP(map);                                                  \
    static int whim_place_##map(const WhimMapQuery *element) WHIM_NOEXCEPT; \
    WhimMap map = {{.name = #map}, whim_place_##map};                       \
    WHIM_REGISTER(WHIM_TABLE_MAPS, map)                                     \
    static int whim_place_##map(WHIM_UNUSED const WhimMapQuery *element) WHIM_NOEXCEPT

/* Lets other files use a map. */
#define WHIM_DECLARE_MAP(map) extern WhimMap map

#define WHIM_BLOCK (&whim_block)             /* a run of consecutive indices for each worker */
#define WHIM_ROUND_ROBIN (&whim_round_robin) /* element i on worker i modulo their count */
#define WHIM_HASHED (&whim_hashed)           /* spreads any set of indices about evenly */
WHIM_API WhimMap whim_block, whim_round_robin, whim_hashed;

typedef struct WhimArrayOptions {
    const WhimMap *map WHIM_OPTIONAL; /* by default WHIM_BLOCK, or WHIM_HASHED in a sparse array */
    bool sparse WHIM_OPTIONAL;        /* it starts empty; its size, up to INT64_MAX, only bounds indices */
} WhimArrayOptions;

/* Like whim_array: whim_array_with(Cell, 1000, .map = WHIM_ROUND_ROBIN) */
#define whim_array_with(Type, size, ...) \
    whim_array_create_with(&whim_type_##Type, size, WHIM_TEMPORARY(WhimArrayOptions, __VA_ARGS__))
WHIM_API WhimCollection whim_array_create_with(const WhimType *type, int64_t size,
                                               const WhimArrayOptions *options);

/* The rest is for sparse arrays, from the driver or any method. No call waits. */

/* Creates a zeroed element. Messages to it wait until it exists, whenever they were sent. It joins the
 * array's broadcasts, reductions and balancings at the next commit. Ends the job if it exists already. */
WHIM_API void whim_insert(WhimChare element);
/* Destroys the element at the next commit; until then nothing changes for it. Ends the job if it is deleted
 * twice, or does not exist by then. */
WHIM_API void whim_delete(WhimChare element);
/* Waits for the job to be quiescent, and then lets all insertions and deletions take effect at once. `done`
 * gets the number of members, as an int64_t. Ends the job if only some members have joined a reduction. */
WHIM_API void whim_commit(WhimCollection array, WhimCallback done);

#endif
