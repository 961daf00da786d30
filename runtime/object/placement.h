/* Where a collection's members live. It follows from the handle and the layout, so no lookup is needed.
 * Indices never decrease from one worker of the job to the next. */
#ifndef WHIM_OBJECT_PLACEMENT_H
#define WHIM_OBJECT_PLACEMENT_H

#include "core/layout.h"

#include <whimbrel/chare.h>

typedef enum {
    COLLECTION_ARRAY = 1,
    COLLECTION_GROUP,
    COLLECTION_NODE_GROUP,
    COLLECTION_SINGLE
} CollectionKind;

/* Keeps the product of an index and a count of ranks or workers within 64 bits. */
#define LARGEST_ARRAY (INT64_C(1) << 40)

typedef struct {
    int64_t first, count;
} IndexRange;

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
