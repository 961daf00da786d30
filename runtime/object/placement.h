/* Where a collection's members live. It follows from the handle and the layout, so no lookup is needed. For
 * an element that can move, this is its home. */
#ifndef WHIM_OBJECT_PLACEMENT_H
#define WHIM_OBJECT_PLACEMENT_H

#include "base/layout.h"

#include <whimbrel/array.h>

typedef enum {
    COLLECTION_ARRAY = 1,
    COLLECTION_GROUP,
    COLLECTION_NODE_GROUP,
    COLLECTION_SINGLE,
    COLLECTION_MOVABLE_ARRAY,
    COLLECTION_SPAWNED,
    COLLECTION_SECTION
} CollectionKind;

/* Keeps the product of an index and a count of ranks or workers within 64 bits. */
constexpr int64_t LARGEST_ARRAY = INT64_C(1) << 40;

typedef struct {
    int64_t first, count;
} IndexRange;

/* An id holds, from its low bits up: serial, creator, home, kind. */
enum {
    SERIAL_BITS = 28,
    HOME_SHIFT = SERIAL_BITS + JOB_WORKER_BITS,
    KIND_SHIFT = HOME_SHIFT + RANK_BITS,
};

/* In place of a home an array has its traits: 0 for plain blocks, else its map's label plus one and flags.
 */
enum {
    TRAIT_SPARSE = 1 << (RANK_BITS - 1),
    TRAIT_NEEDS_SHAPE = TRAIT_SPARSE / 2,
    MOST_MAPS = TRAIT_NEEDS_SHAPE - 1
};

static inline bool placement_is_movable(uint64_t collection_id)
{
    return collection_id >> KIND_SHIFT == COLLECTION_MOVABLE_ARRAY;
}

static inline bool placement_is_array(uint64_t collection_id)
{
    return collection_id >> KIND_SHIFT == COLLECTION_ARRAY || placement_is_movable(collection_id);
}

static inline bool placement_is_section(uint64_t collection_id)
{
    return collection_id >> KIND_SHIFT == COLLECTION_SECTION;
}

static inline bool placement_is_group(uint64_t collection_id)
{
    return collection_id >> KIND_SHIFT == COLLECTION_GROUP ||
           collection_id >> KIND_SHIFT == COLLECTION_NODE_GROUP;
}

static inline int placement_home_field(uint64_t collection_id)
{
    return (int)(collection_id >> HOME_SHIFT & ((1U << RANK_BITS) - 1));
}

/* Unless it has a map, a collection's indices never decrease from one worker of the job to the next. */
static inline bool placement_has_map(uint64_t collection_id)
{
    return placement_home_field(collection_id) && placement_is_array(collection_id);
}

static inline uint32_t placement_map_label(uint64_t collection_id)
{
    return (uint32_t)(placement_home_field(collection_id) & MOST_MAPS) - 1;
}

static inline bool placement_is_sparse(uint64_t collection_id)
{
    return placement_home_field(collection_id) & TRAIT_SPARSE && placement_is_array(collection_id);
}

/* Whether its members are residents, which their homes keep routes to. Every worker has a shard of it. */
static inline bool placement_is_routed(uint64_t collection_id)
{
    return placement_is_movable(collection_id) || placement_has_map(collection_id);
}

static inline WhimPoint point_in(WhimPoint shape, int64_t index)
{
    int64_t row = index / shape.x;
    return (WhimPoint){index % shape.x, row % shape.y, row / shape.y};
}

/* An id that no other creator or serial gives. `home` is the rank of a single chare, or an array's traits. */
uint64_t placement_id(CollectionKind kind, int home, Place creator, uint64_t serial);
/* Ends the job if the handle is not one that the creation of a collection returned. */
CollectionKind placement_kind(WhimCollection collection);
/* A group's handle may come from a checkpoint of another layout. This one has the size that it has now. */
WhimCollection placement_refresh(WhimCollection collection);
/* The worker that made the collection, or after a restart the one that stands in for it. */
Place placement_creator(uint64_t collection_id);

Place placement_find_in_general(WhimChare chare);

/* Ends the job if there is no such member. */
static inline Place placement_find(WhimChare chare)
{
    uint64_t traits = chare.collection.id >> HOME_SHIFT;
    uint64_t index = (uint64_t)chare.index, size = (uint64_t)chare.collection.size;
    bool in_blocks = traits == COLLECTION_ARRAY << RANK_BITS || traits == COLLECTION_MOVABLE_ARRAY
                                                                              << RANK_BITS;
    if (in_blocks && index < size) {
        if (layout.rank_count == 1)
            return (Place){0, layout.worker_count == 1 ? 0
                                                       : (int)(index * (uint64_t)layout.worker_count / size)};
        if (layout.worker_count == 1)
            return (Place){(int)(index * (uint64_t)layout.rank_count / size), 0};
    }
    return placement_find_in_general(chare);
}

/* The number of the worker that an array's map names. */
int placement_by_map(WhimCollection array, WhimPoint shape, int64_t index);

/* These two are for a collection without a map. */
IndexRange placement_on_worker(WhimCollection collection, Place place);
/* How many members the ranks from `first` up to `end` hold. */
int64_t placement_count_on_ranks(WhimCollection collection, int first, int end);

#endif
