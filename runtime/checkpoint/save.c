/* Writing a checkpoint. The job is quiescent throughout, so each chare is on exactly one worker, and there
 * are no messages to save. */
#include "checkpoint/manifest.h"
#include "checkpoint/stage.h"
#include "collective/reduction.h"
#include "collective/section.h"
#include "gpu/batcher.h"
#include "object/collection.h"
#include "object/future.h"
#include "object/pack.h"
#include "object/resident.h"
#include "spawn/spawned.h"

#include <stdlib.h>

static DriverState driver_state;

/* NULL if the slot is free or holds the stewards. */
static Shard *programs_shard(const Worker *worker, size_t slot)
{
    Shard *shard = table_value_shuffled(&worker->shards, slot);
    return shard && shard->collection.id != stewards().id ? shard : NULL;
}

typedef void Visit(const Shard *shard, void *self, void *context);

/* Those that are on this worker, wherever their homes are. */
static void visit_chares(const Shard *shard, Visit *visit, void *context)
{
    for (int64_t i = 0; i < shard->range.count; i++) {
        if (shard->members)
            visit(shard, shard->members[i], context);
        else if (route_of_member(shard, i)->resident)
            visit(shard, resident_self(route_of_member(shard, i)->resident), context);
    }
    for (size_t i = 0; i < shard->visitors.capacity; i++)
        if (table_value_shuffled(&shard->visitors, i))
            visit(shard, resident_self(table_value_shuffled(&shard->visitors, i)), context);
}

static void require_empty_inboxes(const Shard *shard, void *self, void *status)
{
    if (!inboxes_are_empty(self))
        status_fail(status, "cannot checkpoint while a %s, which restarts zeroed, has an inbox in use",
                    shard->type->entry.name);
}

static void examine(const Shard *shard, Status *status)
{
    char wait[sizeof status->message / 2];
    if (collection_describe_wait(shard, wait, sizeof wait))
        status_fail(status, "cannot checkpoint while %s", wait);
    else if (!shard->section && !shard->type->pack && !shard->type->restarts_zeroed)
        status_fail(status, "cannot checkpoint: the type %s has neither .pack nor .restarts_zeroed",
                    shard->type->entry.name);
    else if (shard->type->restarts_zeroed)
        visit_chares(shard, require_empty_inboxes, status);
}

WHIM_METHOD(WhimSteward, whim_checkpoint_examine, Order)
{
    Status status = {.ok = true};
    const Worker *worker = this_worker;
    for (size_t slot = 0; slot < worker->shards.capacity; slot++)
        if (programs_shard(worker, slot))
            examine(programs_shard(worker, slot), &status);
    if (spawned_count(worker) > 0)
        status_fail(&status, "cannot checkpoint while spawned chares live");
    if (reductions_are_open_except(worker, stewards().id))
        status_fail(&status, "cannot checkpoint while only some members have joined a reduction");
    stage_report(self, args, &status);
}

/* What a record's bytes are of. */
typedef struct {
    const char *name;
    int version;
} Subject;

static Subject subject_of(const Shard *shard)
{
    return (Subject){shard->type->entry.name, shard->type->version};
}

static void write_packed(Writer *writer, WhimPackFunction *pack, void *object, size_t size, Subject subject)
{
    pack_through(&(PackStream){writer_put, writer, false, subject.name, subject.version}, pack, object, size);
}

static bool is_saved(const Shard *shard)
{
    return !shard->type->restarts_zeroed;
}

/* A steward's answer about one of its shards. */
typedef struct {
    SavedCollection saved;
    uint64_t group_checksum;
} Holding;

static uint64_t group_checksum(const Shard *shard)
{
    if (!placement_is_group(shard->collection.id) || !is_saved(shard))
        return 0;
    Writer writer;
    writer_open(&writer, NULL);
    write_packed(&writer, member_pack, shard->members[0], pack_size_in_stream(member_pack, shard->members[0]),
                 subject_of(shard));
    Seal seal;
    writer_close(&writer, &seal);
    return seal.checksum;
}

WHIM_METHOD(WhimSteward, whim_checkpoint_list, Order)
{
    const Worker *worker = this_worker;
    Holding *holdings = memory_zeroed(worker->shards.count, sizeof *holdings);
    size_t count = 0;
    for (size_t slot = 0; slot < worker->shards.capacity; slot++) {
        const Shard *shard = programs_shard(worker, slot);
        if (shard && !shard->section)
            holdings[count++] = (Holding){{{shard->collection, shard->shape, shard->type->entry.label, 0},
                                           is_saved(shard) ? 0 : MEMBERS_STATELESS},
                                          group_checksum(shard)};
    }
    inquiry_answer(self, &args->inquiry, holdings, count * sizeof *holdings);
    free(holdings);
}

static int by_id(const void *left, const void *right)
{
    uint64_t first = ((const Holding *)left)->saved.blueprint.collection.id;
    uint64_t second = ((const Holding *)right)->saved.blueprint.collection.id;
    return (first > second) - (first < second);
}

static void list_collections(Manifest *manifest, const Path *folder)
{
    WhimFuture *answers = stage_run(&whim_method_whim_checkpoint_list, folder, NULL, 0);
    size_t size = whim_future_size(answers), count = size / sizeof(Holding);
    Holding *holdings = memcpy(memory_alloc(size), whim_wait(answers), size);
    whim_future_free(answers);
    qsort(holdings, count, sizeof *holdings, by_id);
    manifest->collections = memory_zeroed(count, sizeof *manifest->collections);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || by_id(&holdings[i - 1], &holdings[i]) != 0)
            manifest->collections[manifest->collection_count++] = holdings[i].saved;
        else if (holdings[i - 1].group_checksum != holdings[i].group_checksum)
            manifest->collections[manifest->collection_count - 1].flags |= MEMBERS_DIFFER;
    }
    free(holdings);
}

static void mark_inboxes(const Shard *, void *self, void *is_in_use)
{
    inboxes_mark_in_use(self, is_in_use);
}

/* Answers with a flag for each method. */
WHIM_METHOD(WhimSteward, whim_checkpoint_list_inboxes, Order)
{
    const Worker *worker = this_worker;
    bool *is_in_use = memory_zeroed(registry_count(WHIM_TABLE_METHODS), sizeof *is_in_use);
    for (size_t slot = 0; slot < worker->shards.capacity; slot++)
        if (programs_shard(worker, slot))
            visit_chares(programs_shard(worker, slot), mark_inboxes, is_in_use);
    inquiry_answer(self, &args->inquiry, is_in_use, registry_count(WHIM_TABLE_METHODS) * sizeof *is_in_use);
    free(is_in_use);
}

static void list_names(Manifest *manifest, const Path *folder)
{
    WhimFuture *answers = stage_run(&whim_method_whim_checkpoint_list_inboxes, folder, NULL, 0);
    const bool *flags = whim_wait(answers);
    size_t count = registry_count(WHIM_TABLE_METHODS);
    bool *is_in_use = memory_zeroed(count, sizeof *is_in_use);
    for (size_t i = 0; i < whim_future_size(answers) / sizeof *flags; i++)
        is_in_use[i % count] |= flags[i];
    whim_future_free(answers);
    manifest->names = catalogue_write(is_in_use);
    free(is_in_use);
}

static void write_record(Writer *writer, WhimChare name, WhimPackFunction *pack, void *object,
                         Subject subject)
{
    if (writer->error)
        return;
    Record record = {name, pack_size_in_stream(pack, object)};
    writer_put(writer, &record, sizeof record);
    write_packed(writer, pack, object, record.size, subject);
}

/* That an element of a sparse array exists is saved even if its state is not. */
static void write_chare(const Shard *shard, void *self, void *writer)
{
    if (is_saved(shard))
        write_record(writer, whim_self(self), member_pack, self, subject_of(shard));
    else if (placement_is_sparse(shard->collection.id))
        writer_put(writer, &(Record){.name = whim_self(self)}, sizeof(Record));
}

static void write_shard(Writer *writer, const Shard *shard)
{
    if (shard->section && shard->section->all.indices)
        write_record(writer, whim_at(shard->collection, 0), selection_pack, &shard->section->all,
                     (Subject){"a section", 0});
    visit_chares(shard, write_chare, writer);
}

typedef struct {
    Seal seal;
    Serials serials;
    int64_t error;
} Receipt;

WHIM_METHOD(WhimSteward, whim_checkpoint_write, Order)
{
    Worker *worker = this_worker;
    uint64_t begun = atomic_load_explicit(&worker->begun, memory_order_relaxed);
    Writer writer;
    writer_open(&writer, path_of_part(&args->folder, (uint64_t)whim_index(self)).text);
    if (place_is_here(worker, DRIVER_PLACE))
        write_record(&writer, (WhimChare){}, driver_state_pack, &driver_state,
                     (Subject){"the driver's state", catalogue_own_driver_version()});
    for (size_t slot = 0; slot < worker->shards.capacity; slot++)
        if (programs_shard(worker, slot))
            write_shard(&writer, programs_shard(worker, slot));
    if (atomic_load_explicit(&worker->begun, memory_order_relaxed) != begun)
        whim_abort("a pack function sent a message while it wrote a checkpoint");
    Receipt receipt = {.serials = {.collections = worker->collections_made,
                                   .timers = worker->delays_made,
                                   .spawns = (uint64_t)worker->spawned.made}};
    receipt.error = writer_close(&writer, &receipt.seal);
    inquiry_answer(self, &args->inquiry, &receipt, sizeof receipt);
}

static uint64_t larger(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static bool write_parts(Manifest *manifest, const Path *folder, Status *status)
{
    WhimFuture *answers = stage_run(&whim_method_whim_checkpoint_write, folder, NULL, 0);
    const Receipt *receipts = whim_wait(answers);
    manifest->part_count = (uint64_t)job_worker_count();
    manifest->parts = memory_zeroed(manifest->part_count, sizeof *manifest->parts);
    Serials *serials = &manifest->serials;
    for (int part = 0; part < job_worker_count(); part++) {
        const Receipt *receipt = &receipts[part];
        if (receipt->error)
            status_fail(status, "rank %d cannot write %s: %s", place_numbered(part).rank,
                        path_of_part(folder, (uint64_t)part).text, strerror((int)receipt->error));
        manifest->parts[part] = receipt->seal;
        serials->collections = larger(serials->collections, receipt->serials.collections);
        serials->spawns = larger(serials->spawns, receipt->serials.spawns);
        serials->timers = larger(serials->timers, receipt->serials.timers);
    }
    serials->futures = futures_next_serial();
    whim_future_free(answers);
    return status->ok;
}

/* Only now is it known which batchers the pack functions cover. */
WHIM_METHOD(WhimSteward, whim_checkpoint_audit, Order)
{
    Status status = {.ok = true};
    if (whim_worker() == 0 && batchers_have_unsaved_requests())
        status_fail(
            &status,
            "cannot checkpoint while a batch on rank %d is not completed, or a batcher there waits for "
            "more requests and is not packed with whim_pack_batcher",
            whim_rank());
    stage_report(self, args, &status);
}

static bool write_checkpoint(const Directory *directory, Status *status)
{
    Folder draft;
    if (!directory_begin(directory, &draft, status))
        return false;
    Path folder = directory_path_of(directory, draft);
    Manifest manifest = {};
    list_collections(&manifest, &folder);
    list_names(&manifest, &folder);
    bool is_written = write_parts(&manifest, &folder, status) &&
                      stage_check(&whim_method_whim_checkpoint_audit, &folder, NULL, 0, status) &&
                      manifest_write(&manifest, path_of_manifest(&folder).text, status) &&
                      directory_publish(directory, draft, status);
    manifest_close(&manifest);
    if (is_written)
        status->number = draft.number;
    else
        directory_remove(directory, draft);
    return is_written;
}

/* Another program's checkpoints would be pruned away. Those before one of ours are from earlier editions. */
static bool holds_nothing_foreign(const Directory *directory, Status *status)
{
    for (size_t i = 0; i < directory->folder_count; i++) {
        if (directory->folders[i].is_draft)
            continue;
        Path folder = directory_path_of(directory, directory->folders[i]);
        Manifest manifest;
        Status reading = {.ok = true};
        ManifestCondition condition = manifest_read(&manifest, path_of_manifest(&folder).text, &reading);
        if (condition == MANIFEST_FOREIGN)
            return status_fail(status, "will not replace a checkpoint that this program cannot read: %s",
                               reading.message);
        if (condition == MANIFEST_SOUND) {
            manifest_close(&manifest);
            return true;
        }
    }
    return true;
}

WhimCheckpointStatus whim_checkpoint(const char *path, WhimPackFunction *pack, void *state)
{
    driver_calling("whim_checkpoint");
    Status status = {.ok = true};
    stage_await_stillness();
    if (!stage_check(&whim_method_whim_checkpoint_examine, &(Path){}, NULL, 0, &status))
        return status;
    driver_state = (DriverState){.pack = pack, .object = state};
    Directory directory;
    if (directory_open(&directory, path, true, &status) && holds_nothing_foreign(&directory, &status) &&
        write_checkpoint(&directory, &status))
        directory_prune(&directory);
    directory_close(&directory);
    driver_state = (DriverState){};
    return status;
}
