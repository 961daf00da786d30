#include "object/placement.h"

#include <inttypes.h>
#include <whimbrel/job.h>

uint64_t placement_id(CollectionKind kind, int home, Place creator, uint64_t serial)
{
    if (serial >> SERIAL_BITS)
        whim_abort("worker %d has created too many collections", creator.worker);
    return (uint64_t)kind << KIND_SHIFT | (uint64_t)home << HOME_SHIFT |
           (uint64_t)place_number(creator) << SERIAL_BITS | serial;
}

CollectionKind placement_kind(WhimCollection collection)
{
    uint64_t kind = collection.id >> KIND_SHIFT;
    if (kind < COLLECTION_ARRAY || kind > COLLECTION_MOVABLE_ARRAY)
        whim_abort("a handle names no collection: was it ever set?");
    return (CollectionKind)kind;
}

/* One creator's chares go round the workers of their rank. */
static Place place_of_single(WhimCollection collection)
{
    int serial = (int)(collection.id & ((1U << SERIAL_BITS) - 1));
    return (Place){(int)(collection.id >> HOME_SHIFT & ((1U << RANK_BITS) - 1)),
                   serial % layout.worker_count};
}

/* These two are inverses: they cut `size` indices into `parts` blocks whose sizes differ by at most one. */
static int block_of(int64_t index, int64_t size, int parts)
{
    return parts == 1 ? 0 : (int)(index * parts / size);
}

static int64_t block_start(int part, int64_t size, int parts)
{
    return parts == 1 ? part * size : (part * size + parts - 1) / parts;
}

static IndexRange block(int part, int64_t size, int parts)
{
    int64_t first = block_start(part, size, parts);
    return (IndexRange){first, block_start(part + 1, size, parts) - first};
}

/* Groups and node groups are placed like arrays of their size, which gives each worker, or worker 0 of each
 * rank, one member. */
Place placement_find(WhimChare chare)
{
    CollectionKind kind = placement_kind(chare.collection);
    int64_t size = chare.collection.size;
    if (chare.index < 0 || chare.index >= size)
        whim_abort("there is no member %" PRId64 " in a collection of %" PRId64, chare.index, size);
    if (kind == COLLECTION_SINGLE)
        return place_of_single(chare.collection);
    int rank = block_of(chare.index, size, layout.rank_count);
    if (layout.worker_count == 1)
        return (Place){rank, 0};
    IndexRange on_rank = block(rank, size, layout.rank_count);
    return (Place){rank, block_of(chare.index - on_rank.first, on_rank.count, layout.worker_count)};
}

IndexRange placement_on_worker(WhimCollection collection, Place place)
{
    if (placement_kind(collection) == COLLECTION_SINGLE)
        return (IndexRange){0, place_number(place_of_single(collection)) == place_number(place)};
    IndexRange on_rank = block(place.rank, collection.size, layout.rank_count);
    IndexRange range = block(place.worker, on_rank.count, layout.worker_count);
    range.first += on_rank.first;
    return range;
}

int64_t placement_count_on_ranks(WhimCollection collection, int first, int end)
{
    if (placement_kind(collection) == COLLECTION_SINGLE) {
        int home = place_of_single(collection).rank;
        return first <= home && home < end;
    }
    return block_start(end, collection.size, layout.rank_count) -
           block_start(first, collection.size, layout.rank_count);
}

WhimChare whim_here(WhimCollection group)
{
    CollectionKind kind = placement_kind(group);
    if (kind != COLLECTION_GROUP && kind != COLLECTION_NODE_GROUP)
        whim_abort("whim_here needs a group or a node group");
    return whim_at(group, kind == COLLECTION_GROUP ? place_number((Place){layout.rank, whim_worker()})
                                                   : layout.rank);
}

int whim_rank_of(WhimChare chare)
{
    return placement_find(chare).rank;
}

int64_t whim_local_count(WhimCollection collection)
{
    return placement_count_on_ranks(collection, layout.rank, layout.rank + 1);
}
