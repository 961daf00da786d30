/* Where a collection's members live. It follows from the handle and the layout, so no lookup is needed.
 * Indices never decrease from one worker of the job to the next. For an element that can move, this is its
 * home. */
#ifndef WHIM_OBJECT_PLACEMENT_H
#define WHIM_OBJECT_PLACEMENT_H

#include "core/layout.h"

#include <whimbrel/chare.h>

typedef enum {
    COLLECTION_ARRAY = 1,
    COLLECTION_GROUP,
    COLLECTION_NODE_GROUP,
    COLLECTION_SINGLE,
    COLLECTION_MOVABLE_ARRAY,
    COLLECTION_SPAWNED
} CollectionKind;

/* Keeps the product of an index and a count of ranks or workers within 64 bits. */
#define LARGEST_ARRAY (INT64_C(1) << 40)

typedef struct {
    int64_t first, count;
} IndexRange;

/* An id holds, from its low bits up: serial, creator, home, kind. */
enum {
    SERIAL_BITS = 28,
    HOME_SHIFT = SERIAL_BITS + JOB_WORKER_BITS,
    KIND_SHIFT = HOME_SHIFT + RANK_BITS,
};

static inline bool placement_is_movable(uint64_t collection_id)
{
    return collection_id >> KIND_SHIFT == COLLECTION_MOVABLE_ARRAY;
}

/* An id that no other creator or serial gives. `home` is the rank of a single chare. */
uint64_t placement_id(CollectionKind kind, int home, Place creator, uint64_t serial);
/* Ends the job if the handle is not one that a creation returned. */
CollectionKind placement_kind(WhimCollection collection);

/* Ends the job if there is no such member. */
Place placement_find(WhimChare chare);
IndexRange placement_on_worker(WhimCollection collection, Place place);
/* How many members the ranks from `first` up to `end` hold. */
int64_t placement_count_on_ranks(WhimCollection collection, int first, int end);

#endif
