#include "collective/section.h"

#include "collective/contribution.h"
#include "object/collection.h"
#include "object/migration.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <whimbrel/section.h>

void section_require(WhimCollection section, const char *call)
{
    if (placement_kind(section) != COLLECTION_SECTION)
        whim_abort("%s needs a section", call);
}

static int ascending(const void *left, const void *right)
{
    int64_t first = *(const int64_t *)left, second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

static int64_t *copy_of(const int64_t *indices, int64_t count)
{
    int64_t *copy = memory_zeroed((size_t)count, sizeof *copy);
    return count > 0 ? memcpy(copy, indices, (size_t)count * sizeof *copy) : copy;
}

static Shard *open_shard(Worker *worker, WhimCollection section, WhimCollection array, const int64_t *indices,
                         int64_t count)
{
    Shard *shard = shard_for(worker, section.id);
    shard->collection = section;
    shard->type = &whim_type_WhimAnyChare;
    shard->census = (Census){.total = section.size, .collected_here = count};
    shard->section = memory_alloc(sizeof *shard->section);
    *shard->section = (Section){.own = {array, count, copy_of(indices, count)},
                                .rounds = memory_zeroed((size_t)count, sizeof(uint64_t))};
    return shard;
}

static void let_in(Worker *worker, Shard *shard)
{
    shard_make_ready(worker, shard);
    for (Message *contribution; (contribution = fifo_pop(&shard->early_contributions));)
        contribution_count(worker, contribution);
}

void section_handle_open(Worker *worker, Message *message)
{
    int64_t count = (int64_t)(message->envelope.data_size / sizeof(int64_t));
    let_in(worker, open_shard(worker, collection_of(&message->envelope),
                              *(const WhimCollection *)message_args(message), message_data(message), count));
    message_free(&worker->pool, message);
}

typedef struct {
    int64_t home, index;
} Placed;

static int by_home_and_index(const void *first, const void *second)
{
    const Placed *left = first, *right = second;
    return left->home != right->home ? ascending(&left->home, &right->home)
                                     : ascending(&left->index, &right->index);
}

void section_open(Worker *worker, uint64_t section_id, Selection all)
{
    WhimCollection section = {section_id, all.count};
    size_t count = (size_t)all.count;
    Placed *placed = memory_zeroed(count, sizeof *placed);
    for (size_t i = 0; i < count; i++)
        placed[i] =
            (Placed){place_number(placement_find(whim_at(all.array, all.indices[i]))), all.indices[i]};
    qsort(placed, count, sizeof *placed, by_home_and_index);

    int64_t *indices = memory_zeroed(count, sizeof *indices);
    IndexRange own = {};
    int *homes = NULL;
    size_t home_count = 0, room = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && placed[end].home == placed[first].home; end++)
            indices[end] = placed[end].index;
        Place home = place_numbered((int)placed[first].home);
        if (place_is_here(worker, home)) {
            own = (IndexRange){(int64_t)first, (int64_t)(end - first)};
            continue;
        }
        homes = memory_reserve(homes, &room, home_count + 1, sizeof *homes);
        homes[home_count++] = place_number(home);
        Envelope envelope = step_envelope(STEP_OPEN_SECTION, whim_at(section, section.size), sizeof all.array,
                                          (end - first) * sizeof *indices);
        worker_send(worker, home, message_create(&worker->pool, &envelope, &all.array, indices + first));
    }
    Shard *shard = open_shard(worker, section, all.array, indices + own.first, own.count);
    shard->census.collected_here = all.count;
    shard->section->all = all;
    shard->section->homes = homes;
    shard->section->home_count = home_count;
    let_in(worker, shard);
    free(indices);
    free(placed);
}

static void require_room_for(WhimCollection array, int64_t count)
{
    placement_kind(array);
    if (!placement_is_array(array.id))
        whim_abort("a section must be made from an array");
    if (count < 0 || count > array.size)
        whim_abort("a section of an array of %" PRId64 " cannot have %" PRId64 " members", array.size, count);
}

/* Takes over the indices. */
static WhimCollection create(WhimCollection array, int64_t *indices, int64_t count)
{
    Worker *worker = worker_sending("creating a section");
    qsort(indices, (size_t)count, sizeof *indices, ascending);
    for (int64_t i = 1; i < count; i++)
        if (indices[i] == indices[i - 1])
            whim_abort("a section lists element %" PRId64 " twice", indices[i]);
    uint64_t id = placement_id(COLLECTION_SECTION, 0, worker_place(worker), worker->collections_made++);
    section_open(worker, id, (Selection){array, count, indices});
    return (WhimCollection){id, count};
}

WhimCollection whim_section(WhimCollection array, const int64_t *indices, int64_t count)
{
    require_room_for(array, count);
    if (count > 0 && !indices)
        whim_abort("a section has a count of %" PRId64 " but no indices", count);
    return create(array, copy_of(indices, count), count);
}

WhimCollection whim_section_range(WhimCollection array, int64_t first, int64_t count, int64_t stride)
{
    require_room_for(array, count);
    int64_t last;
    if (count > 0 && (ckd_mul(&last, count - 1, stride) || ckd_add(&last, first, last) || first < 0 ||
                      first >= array.size || last < 0 || last >= array.size))
        whim_abort("%" PRId64 " elements from %" PRId64 " in steps of %" PRId64
                   " do not fit an array of %" PRId64,
                   count, first, stride, array.size);
    int64_t *indices = memory_zeroed((size_t)count, sizeof *indices);
    for (int64_t i = 0; i < count; i++)
        indices[i] = first + i * stride;
    return create(array, indices, count);
}

uint64_t section_next_round(const Shard *shard, uint64_t collection_id, int64_t index)
{
    const Selection *own = &shard->section->own;
    const int64_t *found = bsearch(&index, own->indices, (size_t)own->count, sizeof index, ascending);
    if (!found || collection_id != own->array.id)
        whim_abort("chare %" PRId64 " contributed to a section of which it is not a member", index);
    return shard->section->rounds[found - own->indices]++;
}

static void pass_to_homes(Worker *worker, const Section *section, Message *message)
{
    for (size_t i = 0; i < section->home_count; i++)
        worker_send(worker, place_numbered(section->homes[i]), message_clone(&worker->pool, message));
    if (section->home_count > 0)
        worker_flush(worker);
}

void section_handle_broadcast(Worker *worker, Shard *shard, Message *message)
{
    const Selection *own = &shard->section->own;
    Shard *array = own->count > 0 ? shard_for(worker, own->array.id) : NULL;
    if (array && !array->is_ready) {
        fifo_push(&array->early, message);
        return;
    }
    pass_to_homes(worker, shard->section, message);
    if (array)
        collection_call_members(worker, array, message, own->indices, own->count);
    message_free(&worker->pool, message);
}

void section_close(Shard *shard)
{
    Section *section = shard->section;
    if (!section)
        return;
    free(section->own.indices);
    free(section->rounds);
    free(section->all.indices);
    free(section->homes);
    free(section);
}

void section_handle_free(Worker *worker, Shard *shard, Message *message)
{
    pass_to_homes(worker, shard->section, message);
    message_free(&worker->pool, message);
    section_close(shard);
    shard_remove(worker, shard);
}

void whim_section_free(WhimCollection section)
{
    Worker *worker = worker_sending("whim_section_free");
    section_require(section, "whim_section_free");
    migration_send_step(worker, placement_creator(section.id), STEP_FREE_SECTION, whim_at(section, 0), NULL,
                        NULL, 0);
}
