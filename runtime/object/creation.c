#include "object/creation.h"

#include "collective/broadcast.h"
#include "object/collection.h"
#include "object/home.h"
#include "object/steward.h"

#include <inttypes.h>

enum { MAP_SAMPLES = 64 };

/* Catches a map that reads a variable which only the driver's process has set. */
static uint64_t sample_map(WhimCollection array, WhimPoint shape)
{
    uint64_t hash = 0;
    for (int sample = 0; placement_has_map(array.id) && array.size > 0 && sample < MAP_SAMPLES; sample++) {
        int64_t index = (int64_t)(hash_mix((uint64_t)sample) % (uint64_t)array.size);
        hash = hash_mix(hash + (uint64_t)placement_by_map(array, shape, index));
    }
    return hash;
}

Blueprint creation_blueprint(const WhimType *type, WhimCollection collection, WhimPoint shape)
{
    return (Blueprint){collection, shape, type->entry.label, sample_map(collection, shape)};
}

void creation_fill(Worker *worker, Shard *shard, const Blueprint *blueprint)
{
    shard->collection = blueprint->collection;
    shard->shape = blueprint->shape;
    shard->type = registry_labelled(WHIM_TABLE_TYPES, (uint32_t)blueprint->type);
    if (sample_map(shard->collection, shard->shape) != blueprint->map_sample)
        whim_abort("the map of an array of %s answers differently here than where the array was created: it "
                   "may depend only on its query",
                   shard->type->entry.name);
    if (placement_is_routed(shard->collection.id)) {
        home_open(worker, shard);
        return;
    }
    shard->range = placement_on_worker(shard->collection, worker_place(worker));
    shard->members = memory_zeroed((size_t)shard->range.count, sizeof *shard->members);
    for (int64_t i = 0; i < shard->range.count; i++)
        shard->members[i] =
            member_create(shard->type, whim_at(shard->collection, shard->range.first + i), worker);
}

static void open_shard(Worker *worker, const Blueprint *blueprint)
{
    Shard *shard = shard_for(worker, blueprint->collection.id);
    creation_fill(worker, shard, blueprint);
    shard_make_ready(worker, shard);
}

void collection_handle_create(Worker *worker, Message *message)
{
    open_shard(worker, message_args(message));
    message_free(&worker->pool, message);
}

typedef struct {
    Blueprint blueprint;
    Inquiry opened;
} Opening;

WHIM_METHOD(WhimSteward, whim_steward_open_grid, Opening)
{
    open_shard(this_worker, &args->blueprint);
    inquiry_answer(self, &args->opened, NULL, 0);
}

/* A handle has no room for the shape, so no handle may exist until all workers know it. */
static void create_and_wait(const Blueprint *blueprint)
{
    driver_calling("whim_grid_with with a map of the program's own");
    WhimFuture *opened = whim_future();
    whim_broadcast(stewards(), whim_steward_open_grid,
                   &(Opening){*blueprint, inquiry_open(whim_fulfil(opened))});
    whim_wait(opened);
    whim_future_free(opened);
}

static WhimCollection create(const WhimType *type, CollectionKind kind, WhimPoint shape, int home)
{
    Worker *worker = worker_sending("creating chares");
    WhimCollection collection = {placement_id(kind, home, worker_place(worker), worker->collections_made++),
                                 shape.x * shape.y * shape.z};
    Blueprint blueprint = creation_blueprint(type, collection, shape);
    if (placement_is_array(collection.id) && home & TRAIT_NEEDS_SHAPE) {
        create_and_wait(&blueprint);
        return collection;
    }
    /* Urgent, because messages that wait for a creation pile up outside the network's flow control. */
    Envelope envelope = {.kind = MESSAGE_CREATE,
                         .priority = INT32_MIN,
                         .collection = collection.id,
                         .index = collection.size,
                         .args_size = sizeof blueprint};
    broadcast_start(worker, message_create(&worker->pool, &envelope, &blueprint, NULL));
    return collection;
}

static int traits_of(WhimPoint shape, const WhimArrayOptions *options)
{
    const WhimMap *map = options->map ? options->map : options->sparse ? WHIM_HASHED : WHIM_BLOCK;
    if (map == WHIM_BLOCK && !options->sparse)
        return 0;
    if (map->entry.label >= MOST_MAPS)
        whim_abort("a program can have at most %d maps", MOST_MAPS);
    bool is_built_in = map == WHIM_BLOCK || map == WHIM_ROUND_ROBIN || map == WHIM_HASHED;
    bool needs_shape = !is_built_in && (shape.y != 1 || shape.z != 1);
    return ((int)map->entry.label + 1) | (options->sparse ? TRAIT_SPARSE : 0) |
           (needs_shape ? TRAIT_NEEDS_SHAPE : 0);
}

WhimCollection creation_of_array(const WhimType *type, WhimPoint shape, const WhimArrayOptions *options)
{
    int64_t size = shape.x * shape.y * shape.z;
    if (size < 0 || (size > LARGEST_ARRAY && !options->sparse))
        whim_abort("an array of %s cannot have %" PRId64 " elements", type->entry.name, size);
    return create(type, type->pack ? COLLECTION_MOVABLE_ARRAY : COLLECTION_ARRAY, shape,
                  traits_of(shape, options));
}

WhimCollection whim_array_create(const WhimType *type, int64_t size)
{
    return whim_array_create_with(type, size, &(WhimArrayOptions){});
}

WhimCollection whim_array_create_with(const WhimType *type, int64_t size, const WhimArrayOptions *options)
{
    return creation_of_array(type, row_of(size), options);
}

WhimCollection whim_group_create(const WhimType *type)
{
    return create(type, COLLECTION_GROUP, row_of(job_worker_count()), 0);
}

WhimCollection whim_node_group_create(const WhimType *type)
{
    return create(type, COLLECTION_NODE_GROUP, row_of(layout.rank_count), 0);
}

WhimChare whim_chare_create(const WhimType *type, int rank)
{
    if (rank < 0 || rank >= layout.rank_count)
        whim_abort("cannot create a %s on rank %d of %d", type->entry.name, rank, layout.rank_count);
    return whim_at(create(type, COLLECTION_SINGLE, row_of(1), rank), 0);
}
