/* Restarting from a checkpoint. The workers share out the parts, whatever layout wrote them:
 *
 *     verify  every part matches its checksum, before anything in the job has changed
 *     adopt   each process takes over the labels of the catalogue
 *     create  the collections exist, with zeroed members, but hold back all messages
 *     scan    each record's place in its part is sent to the chare's home, which reads it from there
 *     resume  messages flow */
#include "checkpoint/manifest.h"
#include "checkpoint/stage.h"
#include "collective/section.h"
#include "object/future.h"
#include "object/pack.h"
#include "object/resident.h"
#include "object/sparse.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_LIST = 4096 };

static DriverState driver_state;
static thread_local bool restarted;

bool whim_restarted(void)
{
    return restarted;
}

/* The data is the parts' seals. */
WHIM_METHOD(WhimSteward, whim_restore_verify, Order)
{
    const Seal *seals = whim_data(args);
    uint64_t count = whim_data_size(args) / sizeof *seals;
    Status status = {.ok = true};
    for (uint64_t part = (uint64_t)whim_index(self); status.ok && part < count; part += job_worker_count()) {
        Path path = path_of_part(&args->folder, part);
        Reader reader;
        if (reader_open(&reader, path.text, &status)) {
            reader_verify(&reader, seals[part], &status);
            reader_close(&reader);
        }
    }
    stage_report(self, args, &status);
}

/* The data is the catalogue's text. */
WHIM_METHOD(WhimSteward, whim_restore_adopt, Order)
{
    if (whim_worker() == 0)
        catalogue_adopt(whim_data(args));
    inquiry_answer(self, &args->inquiry, NULL, 0);
}

typedef struct {
    Blueprint blueprint;
    int64_t stored_version;
} Plan;

/* The data of the stage that creates. */
typedef struct {
    Serials serials;
    uint64_t count;
    Plan items[];
} Plans;

WHIM_METHOD(WhimSteward, whim_restore_create, Order)
{
    Worker *worker = this_worker;
    const Plans *plans = whim_data(args);
    restarted = true;
    worker->collections_made = plans->serials.collections;
    worker->spawned.made += (int64_t)plans->serials.spawns;
    worker->delays_made += plans->serials.timers;
    for (const Plan *plan = plans->items; plan < plans->items + plans->count; plan++) {
        WhimCollection collection = plan->blueprint.collection;
        if (!placement_is_routed(collection.id) &&
            placement_on_worker(collection, worker_place(worker)).count == 0)
            continue;
        Shard *shard = shard_for(worker, collection.id);
        shard->stored_version = (int)plan->stored_version;
        creation_fill(worker, shard, &plan->blueprint);
    }
    inquiry_answer(self, &args->inquiry, NULL, 0);
}

/* The file was sound a moment ago, and by now the job has changed, so a failure is the end. */
[[noreturn]] static void give_up(const Status *status)
{
    whim_abort("a restart failed half way: %s", status->message);
}

static void open_verified(Reader *reader, const Path *path)
{
    Status status = {.ok = true};
    if (!reader_open(reader, path->text, &status))
        give_up(&status);
}

static void get_verified(void *reader, void *bytes, size_t size)
{
    static thread_local Status status = {.ok = true};
    if (!reader_get(reader, bytes, size, &status))
        give_up(&status);
}

static void read_packed(Reader *reader, WhimPackFunction *pack, void *object, size_t size,
                        const char *subject, int version)
{
    pack_through(&(PackStream){get_verified, reader, true, subject, version}, pack, object, size);
}

static void *find_chare(Worker *worker, Shard *shard, int64_t index)
{
    if (shard->members)
        return shard_member(shard, index);
    if (placement_is_sparse(shard->collection.id))
        return sparse_insert(worker, shard, index);
    return resident_self(resident_find(shard, index));
}

static void load(Worker *worker, Reader *reader, const Record *record)
{
    uint64_t id = record->name.collection.id;
    if (id == 0) {
        read_packed(reader, driver_state_pack, &driver_state, record->size, "the driver's state",
                    driver_state.stored_version);
    } else if (placement_is_section(id)) {
        Selection selection = {};
        read_packed(reader, selection_pack, &selection, record->size, "a section", 0);
        section_open(worker, id, selection);
    } else {
        Shard *shard = shard_find(worker, id);
        void *self = find_chare(worker, shard, record->name.index);
        worker->running_element = shard->members ? NULL : self;
        if (record->size > 0 && !shard->type->restarts_zeroed)
            read_packed(reader, member_pack, self, record->size, shard->type->entry.name,
                        shard->stored_version);
        worker->running_element = NULL;
    }
}

typedef struct {
    Record record;
    uint64_t offset; /* of its packed bytes */
} Location;

/* The data is Locations in that part. */
WHIM_METHOD(WhimSteward, whim_restore_load, Path)
{
    const Location *locations = whim_data(args);
    Reader reader;
    open_verified(&reader, args);
    for (size_t i = 0; i < whim_data_size(args) / sizeof *locations; i++) {
        reader.position = locations[i].offset;
        load(this_worker, &reader, &locations[i].record);
    }
    reader_close(&reader);
}

/* What has yet to be sent to one worker. */
typedef struct {
    Location *locations;
    size_t count, room;
} List;

static void send_list(List *lists, int worker, const Path *part)
{
    List *list = &lists[worker];
    if (list->count > 0)
        whim_send(whim_at(stewards(), worker), whim_restore_load, part, .data = list->locations,
                  .size = list->count * sizeof *list->locations);
    free(list->locations);
    *list = (List){};
}

static void add_to_list(List *lists, Place place, const Path *part, const Location *location)
{
    List *list = &lists[place_number(place)];
    list->locations = memory_reserve(list->locations, &list->room, list->count + 1, sizeof *location);
    list->locations[list->count++] = *location;
    if (list->count == LONGEST_LIST)
        send_list(lists, place_number(place), part);
}

/* If a group has changed size, its members all saved the same bytes, and each gets the first one's. */
static void address(List *lists, const Path *part, Location location)
{
    WhimChare name = location.record.name;
    if (name.collection.id == 0 || placement_is_section(name.collection.id)) {
        add_to_list(lists, placement_creator(name.collection.id), part, &location);
        return;
    }
    WhimCollection now = placement_refresh(name.collection);
    if (now.size == name.collection.size) {
        add_to_list(lists, placement_find(name), part, &location);
        return;
    }
    for (int64_t index = 0; name.index == 0 && index < now.size; index++) {
        location.record.name = whim_at(now, index);
        add_to_list(lists, placement_find(location.record.name), part, &location);
    }
}

static void scan(const Path *part, List *lists)
{
    Reader reader;
    open_verified(&reader, part);
    while (reader.position < reader.size) {
        Location location;
        get_verified(&reader, &location.record, sizeof location.record);
        location.offset = reader.position;
        reader.position += location.record.size;
        address(lists, part, location);
    }
    reader_close(&reader);
    for (int worker = 0; worker < job_worker_count(); worker++)
        send_list(lists, worker, part);
}

/* The data is the count of parts. */
WHIM_METHOD(WhimSteward, whim_restore_scan, Order)
{
    List *lists = memory_zeroed((size_t)job_worker_count(), sizeof *lists);
    for (uint64_t part = (uint64_t)whim_index(self); part < *(const uint64_t *)whim_data(args);
         part += job_worker_count()) {
        Path path = path_of_part(&args->folder, part);
        scan(&path, lists);
    }
    free(lists);
    inquiry_answer(self, &args->inquiry, NULL, 0);
}

WHIM_METHOD(WhimSteward, whim_restore_resume, Order)
{
    Worker *worker = this_worker;
    for (size_t slot = 0; slot < worker->shards.capacity; slot++) {
        Shard *shard = shard_in_slot(worker, slot);
        if (shard && shard->type)
            shard_make_ready(worker, shard);
    }
    inquiry_answer(self, &args->inquiry, NULL, 0);
}

static const Listing *listing_of(const Manifest *manifest, const SavedCollection *saved)
{
    return &manifest->catalogue.listings[WHIM_TABLE_TYPES][saved->blueprint.type];
}

static const WhimType *type_of(const Manifest *manifest, const SavedCollection *saved)
{
    return (const WhimType *)listing_of(manifest, saved)->entry;
}

static void create_collections(const Manifest *manifest, const Path *folder)
{
    size_t size = sizeof(Plans) + manifest->collection_count * sizeof(Plan);
    Plans *plans = memory_alloc(size);
    plans->serials = manifest->serials;
    plans->count = manifest->collection_count;
    for (uint64_t i = 0; i < plans->count; i++) {
        const SavedCollection *saved = &manifest->collections[i];
        WhimCollection now = placement_refresh(saved->blueprint.collection);
        WhimPoint shape = placement_is_group(now.id) ? row_of(now.size) : saved->blueprint.shape;
        plans->items[i] = (Plan){creation_blueprint(type_of(manifest, saved), now, shape),
                                 listing_of(manifest, saved)->version};
    }
    whim_future_free(stage_run(&whim_method_whim_restore_create, folder, plans, size));
    free(plans);
}

static void restart(const Manifest *manifest, const Path *folder)
{
    driver_state.stored_version = catalogue_driver_version(&manifest->catalogue);
    whim_future_free(
        stage_run(&whim_method_whim_restore_adopt, folder, manifest->names, strlen(manifest->names) + 1));
    futures_skip_to(manifest->serials.futures);
    create_collections(manifest, folder);
    whim_future_free(stage_run(&whim_method_whim_restore_scan, folder, &manifest->part_count,
                               sizeof manifest->part_count));
    for (uint64_t i = 0; i < manifest->collection_count; i++)
        if (placement_is_sparse(manifest->collections[i].blueprint.collection.id))
            whim_commit(manifest->collections[i].blueprint.collection, (WhimCallback){});
    stage_await_stillness();
    whim_future_free(stage_run(&whim_method_whim_restore_resume, folder, NULL, 0));
}

static bool fits_the_layout(const Manifest *manifest, Status *status)
{
    for (uint64_t i = 0; i < manifest->collection_count; i++) {
        const SavedCollection *saved = &manifest->collections[i];
        WhimCollection then = saved->blueprint.collection;
        if (saved->flags & MEMBERS_DIFFER && !type_of(manifest, saved)->restarts_zeroed &&
            placement_refresh(then).size != then.size)
            return status_fail(status,
                               "the %" PRId64
                               " members of a group of %s saved different states, so it cannot "
                               "restart with %" PRId64 ": pack only what they share, or use .restarts_zeroed",
                               then.size, type_of(manifest, saved)->entry.name, placement_refresh(then).size);
    }
    return true;
}

typedef enum { RESTARTED, DAMAGED, REFUSED } Outcome;

static Outcome try_checkpoint(const Path *folder, Status *status)
{
    Manifest manifest;
    ManifestCondition condition = manifest_read(&manifest, path_of_manifest(folder).text, status);
    if (condition != MANIFEST_SOUND)
        return condition == MANIFEST_DAMAGED ? DAMAGED : REFUSED;
    Outcome outcome = RESTARTED;
    if (!fits_the_layout(&manifest, status))
        outcome = REFUSED;
    else if (!stage_check(&whim_method_whim_restore_verify, folder, manifest.parts,
                          manifest.part_count * sizeof *manifest.parts, status))
        outcome = DAMAGED;
    else
        restart(&manifest, folder);
    manifest_close(&manifest);
    return outcome;
}

/* A failure is the newest checkpoint's, since that is the one that the caller wanted. */
static Status try_newest_first(const Directory *directory, const char *path)
{
    Status newest = {.ok = true};
    for (size_t i = 0; i < directory->folder_count; i++) {
        Folder folder = directory->folders[i];
        if (folder.is_draft)
            continue;
        Path folder_path = directory_path_of(directory, folder);
        Outcome outcome = try_checkpoint(&folder_path, &newest);
        if (outcome == REFUSED)
            return newest;
        if (outcome == DAMAGED)
            continue;
        Status status = {.ok = true, .restarted = true, .number = folder.number};
        directory_distrust_beyond(directory, folder.number);
        if (!newest.ok) {
            snprintf(status.message, sizeof status.message, "went back to checkpoint %" PRId64 ": %.900s",
                     folder.number, newest.message);
            fprintf(stderr, "whimbrel: %s\n", status.message);
        }
        return status;
    }
    if (newest.ok)
        snprintf(newest.message, sizeof newest.message, "there is no checkpoint in %.900s", path);
    return newest;
}

WhimCheckpointStatus whim_restore(const char *path, WhimPackFunction *pack, void *state)
{
    const Worker *worker = driver_calling("whim_restore");
    if (worker->collections_made > 0 || futures_alive() > 0 || restarted)
        whim_abort("whim_restore must come before the driver has any chare or future");
    driver_state = (DriverState){.pack = pack, .object = state};
    Status status = {.ok = true};
    Directory directory;
    if (directory_open(&directory, path, false, &status))
        status = try_newest_first(&directory, path);
    directory_close(&directory);
    driver_state = (DriverState){};
    return status;
}
