#include "object/placement.h"

#include "object/shard.h"

#include <inttypes.h>

uint64_t placement_id(CollectionKind kind, int home, Place creator, uint64_t serial)
{
    if (serial >> SERIAL_BITS)
        whim_abort("worker %d has created too many collections", creator.worker);
    return (uint64_t)kind << KIND_SHIFT | (uint64_t)home << HOME_SHIFT |
           (uint64_t)place_number(creator) << SERIAL_BITS | serial;
}

CollectionKind placement_kind(WhimCollection collection)
{
    CollectionKind kind = (CollectionKind)(collection.id >> KIND_SHIFT);
    if (kind < COLLECTION_ARRAY)
        whim_abort("a handle names no collection: was it ever set?");
    if (kind == COLLECTION_SPAWNED)
        whim_abort("a spawned chare belongs to no collection");
    return kind;
}

WhimCollection placement_refresh(WhimCollection collection)
{
    CollectionKind kind = placement_kind(collection);
    if (placement_is_group(collection.id))
        collection.size = kind == COLLECTION_GROUP ? job_worker_count() : layout.rank_count;
    return collection;
}

static int creator_field(uint64_t collection_id)
{
    return (int)(collection_id >> SERIAL_BITS & ((1U << JOB_WORKER_BITS) - 1));
}

Place placement_creator(uint64_t collection_id)
{
    return place_numbered(creator_field(collection_id) % job_worker_count());
}

/* One creator's chares go round the workers of their rank. After a restart there may be fewer ranks. */
static Place place_of_single(WhimCollection collection)
{
    int serial = (int)(collection.id & ((1U << SERIAL_BITS) - 1));
    return (Place){placement_home_field(collection.id) % layout.rank_count, serial % layout.worker_count};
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

static Place place_in_blocks(int64_t index, int64_t size)
{
    int rank = block_of(index, size, layout.rank_count);
    IndexRange on_rank = block(rank, size, layout.rank_count);
    return (Place){rank, block_of(index - on_rank.first, on_rank.count, layout.worker_count)};
}

/* Only a sparse array asks this as a map, and its size may be beyond the largest array's. */
WHIM_MAP(whim_block)
{
    int64_t grain = (element->size - 1) / LARGEST_ARRAY + 1;
    return place_number(place_in_blocks(element->index / grain, (element->size - 1) / grain + 1));
}

WHIM_MAP(whim_round_robin)
{
    return (int)(element->index % element->worker_count);
}

WHIM_MAP(whim_hashed)
{
    return (int)((hash_mix((uint64_t)element->index) >> 32) * (uint64_t)element->worker_count >> 32);
}

int placement_by_map(WhimCollection array, WhimPoint shape, int64_t index)
{
    int traits = placement_home_field(array.id);
    const WhimMap *map = registry_labelled(WHIM_TABLE_MAPS, placement_map_label(array.id));
    WhimPoint point = traits & TRAIT_NEEDS_SHAPE ? point_in(shape, index) : (WhimPoint){index, 0, 0};
    int worker = map->place(&(WhimMapQuery){index, array.size, point, shape, job_worker_count()});
    if (worker < 0 || worker >= job_worker_count())
        whim_abort("the map %s put element %" PRId64 " on worker %d of %d", map->entry.name, index, worker,
                   job_worker_count());
    return worker;
}

/* Every worker has the shape before the creator of such a grid gets its handle. */
static WhimPoint shape_for_map(WhimCollection array)
{
    if (!(placement_home_field(array.id) & TRAIT_NEEDS_SHAPE))
        return (WhimPoint){array.size, 1, 1};
    const Shard *shard = shard_find(worker_calling("finding an element of a grid with a map"), array.id);
    if (!shard || !shard->type)
        whim_abort("a handle names a grid that this job never created");
    return shard->shape;
}

/* Groups and node groups are placed like arrays of their size, which gives each worker, or worker 0 of each
 * rank, one member. */
Place placement_find_in_general(WhimChare chare)
{
    uint64_t id = chare.collection.id;
    if (id >> KIND_SHIFT == COLLECTION_SPAWNED)
        return (Place){placement_home_field(id), creator_field(id)};
    int64_t size = placement_refresh(chare.collection).size;
    if (placement_is_section(id))
        whim_abort(
            "a section's members are reached one by one through their array, not with whim_at(section)");
    if (chare.index < 0 || chare.index >= size)
        whim_abort("there is no member %" PRId64 " in a collection of %" PRId64, chare.index, size);
    if (id >> KIND_SHIFT == COLLECTION_SINGLE)
        return place_of_single(chare.collection);
    if (placement_has_map(id))
        return place_numbered(
            placement_by_map(chare.collection, shape_for_map(chare.collection), chare.index));
    return place_in_blocks(chare.index, size);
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
    if (!placement_is_group(group.id))
        whim_abort("whim_here needs a group or a node group");
    return whim_at(placement_refresh(group), kind == COLLECTION_GROUP
                                                 ? place_number((Place){layout.rank, whim_worker()})
                                                 : layout.rank);
}

int whim_rank_of(WhimChare chare)
{
    return placement_find(chare).rank;
}

int64_t whim_local_count(WhimCollection collection)
{
    collection = placement_refresh(collection);
    if (placement_is_section(collection.id))
        whim_abort("whim_local_count does not take a section");
    if (!placement_has_map(collection.id))
        return placement_count_on_ranks(collection, layout.rank, layout.rank + 1);
    const Shard *shard = shard_find(worker_calling("whim_local_count"), collection.id);
    if (shard && shard->type)
        return shard->census.in_process;
    int64_t count = 0;
    for (int64_t index = 0; !placement_is_sparse(collection.id) && index < collection.size; index++)
        count += whim_rank_of(whim_at(collection, index)) == layout.rank;
    return count;
}
