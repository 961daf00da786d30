#include "object/sparse.h"

#include "collective/quiescence.h"
#include "collective/reduction.h"
#include "object/home.h"
#include "object/steward.h"

#include <inttypes.h>
#include <stdlib.h>

#define ELEMENT_FORMAT "element %" PRId64 " of a sparse array of %s"

static Worker *require_sparse(WhimCollection array, const char *call)
{
    Worker *worker = worker_sending(call);
    placement_kind(array);
    if (!placement_is_sparse(array.id))
        whim_abort("%s needs an array that was created with .sparse = true", call);
    return worker;
}

static void tell_home(WhimChare element, MigrationStep step, const char *call)
{
    Worker *worker = require_sparse(element.collection, call);
    migration_send_step(worker, placement_find(element), step, element, NULL, NULL, 0);
}

void whim_insert(WhimChare element)
{
    tell_home(element, STEP_INSERT, "whim_insert");
}

void whim_delete(WhimChare element)
{
    tell_home(element, STEP_DELETE, "whim_delete");
}

typedef struct Change {
    int64_t index;
    Route *route;
} Change;

/* Call it before the change. An element that is both inserted and deleted is listed once. */
static void note_change(Shard *shard, Route *route)
{
    Changes *changes = &shard->changes;
    if (route->is_deleted || (route->exists && !route->has_joined))
        return;
    changes->items = memory_reserve(changes->items, &changes->capacity, changes->count + 1, sizeof(Change));
    changes->items[changes->count++] = (Change){route->index, route};
}

void *sparse_insert(Worker *worker, Shard *shard, int64_t index)
{
    Route *route = home_route_for(shard, index);
    if (route->exists)
        whim_abort("cannot insert " ELEMENT_FORMAT
                   ": it exists, as does a deleted one until the next whim_commit",
                   index, shard->type->entry.name);
    note_change(shard, route);
    home_create_element(worker, shard, route);
    return resident_self(route->resident);
}

void sparse_handle_insert(Worker *worker, Shard *shard, Message *message)
{
    sparse_insert(worker, shard, message->envelope.index);
    message_free(&worker->pool, message);
}

void sparse_handle_delete(Worker *worker, Shard *shard, Message *message)
{
    Route *route = home_route_for(shard, message->envelope.index);
    if (route->is_deleted)
        whim_abort(ELEMENT_FORMAT " was deleted twice", route->index, shard->type->entry.name);
    note_change(shard, route);
    route->is_deleted = true;
    message_free(&worker->pool, message);
}

/* What a .destroy function sent would meet a commit that is half done. */
static void erase(Worker *worker, Shard *shard, Resident *resident)
{
    Activity activity = worker->activity;
    worker->activity = IN_SHUTDOWN;
    resident_retire(shard, resident);
    worker->activity = activity;
}

void sparse_handle_erase(Worker *worker, Shard *shard, Message *message)
{
    erase(worker, shard, resident_find(shard, message->envelope.index));
    whim_reply(((const Move *)message_args(message))->done, NULL, 0);
    message_free(&worker->pool, message);
}

typedef struct {
    WhimCollection array;
    Inquiry inquiry;
} Stage;

/* One worker's share of the first stage. */
typedef struct {
    Inquiry inquiry;
    int64_t awaited; /* erasures on other workers, and the end of its own pass */
    int64_t members;
} Applying;

static void count_down(const WhimSteward *steward, Applying *applying)
{
    if (--applying->awaited > 0)
        return;
    inquiry_answer(steward, &applying->inquiry, &applying->members, sizeof applying->members);
    free(applying);
}

WHIM_METHOD(WhimSteward, whim_commit_erased, WhimReply)
{
    count_down(self, (Applying *)(intptr_t)args->tag);
}

static void delete_element(Worker *worker, Shard *shard, Route *route, Applying *applying)
{
    const char *type = shard->type->entry.name;
    if (!route->exists)
        whim_abort(ELEMENT_FORMAT " was deleted, but does not exist", route->index, type);
    if (!route->has_joined && route->rounds > 0)
        whim_abort(ELEMENT_FORMAT " has contributed to a reduction, but was deleted before it could join",
                   route->index, type);
    if (route->resident) {
        erase(worker, shard, route->resident);
    } else {
        Move move = {.done = whim_callback(whim_here(stewards()), whim_commit_erased, (intptr_t)applying)};
        migration_send_step(worker, place_numbered(route->host), STEP_ERASE,
                            whim_at(shard->collection, route->index), &move, NULL, 0);
        applying->awaited++;
    }
    table_remove(&shard->directory, index_key(route->index));
    free(route);
}

static int by_index(const void *left, const void *right)
{
    int64_t first = ((const Change *)left)->index, second = ((const Change *)right)->index;
    return (first > second) - (first < second);
}

/* The first place from `low` on whose member has this index or a higher one. The steps double, because that
 * place is near if there are many changes. */
static int64_t place_in_roster(const Shard *shard, int64_t low, int64_t index)
{
    int64_t step = 1;
    for (; low + step <= shard->range.count && shard->roster[low + step - 1]->index < index; step *= 2)
        low += step;
    for (step /= 2; step > 0; step /= 2)
        if (low + step <= shard->range.count && shard->roster[low + step - 1]->index < index)
            low += step;
    return low;
}

/* Returns where the copy ends. */
static Route **copy_members(Route **to, const Shard *shard, int64_t first, int64_t end)
{
    if (first == end)
        return to;
    return (Route **)mempcpy((void *)to, (void *)(shard->roster + first), (size_t)(end - first) * sizeof *to);
}

/* The members that stay cost only a copy of their pointers. */
static void apply_changes(Worker *worker, Shard *shard, Applying *applying)
{
    Changes changes = shard->changes;
    shard->changes = (Changes){};
    shard->commits++;
    if (changes.count == 0)
        return;
    qsort(changes.items, changes.count, sizeof(Change), by_index);
    Route **roster = (Route **)memory_alloc(((size_t)shard->range.count + changes.count) * sizeof(Route *));
    Route **end = roster;
    int64_t passed = 0;
    for (const Change *change = changes.items; change < changes.items + changes.count; change++) {
        Route *route = change->route;
        int64_t place = place_in_roster(shard, passed, change->index);
        end = copy_members(end, shard, passed, place);
        passed = place + route->has_joined;
        if (route->is_deleted) {
            delete_element(worker, shard, route, applying);
        } else {
            route->has_joined = true;
            route->commit = shard->commits;
            *end++ = route;
        }
    }
    shard->range.count = copy_members(end, shard, passed, shard->range.count) - roster;
    free((void *)shard->roster);
    shard->roster = roster;
    free(changes.items);
    table_shrink(&shard->directory);
}

WHIM_METHOD(WhimSteward, whim_commit_apply, Stage)
{
    Worker *worker = this_worker;
    Shard *shard = shard_find(worker, args->array.id);
    if (!shard || !shard->type)
        whim_abort("whim_commit was given an array that this job never created");
    if (reductions_are_open(worker, args->array.id))
        whim_abort("a sparse array of %s was committed while only some members had joined a reduction: those "
                   "that are deleted contribute until the commit, and new ones from the round after it",
                   shard->type->entry.name);
    for (Message *part; (part = fifo_pop(&shard->uncommitted));)
        fifo_push(&shard->early, part);
    Applying *applying = memory_alloc(sizeof *applying);
    *applying = (Applying){.inquiry = args->inquiry, .awaited = 1};
    apply_changes(worker, shard, applying);
    applying->members = shard->range.count;
    count_down(self, applying);
}

WHIM_METHOD(WhimSteward, whim_commit_count, Stage)
{
    shard_take_census(this_worker, shard_find(this_worker, args->array.id), whim_data(args));
    inquiry_answer(self, &args->inquiry, NULL, 0);
}

WHIM_METHOD(WhimSteward, whim_commit_release, WhimCollection)
{
    shard_resend_early(this_worker, shard_find(this_worker, args->id));
}

/* Kept by the worker that asked. */
typedef struct {
    WhimCollection array;
    WhimCallback done;
    enum { AWAITS_QUIESCENCE, AWAITS_APPLY, AWAITS_COUNT } state;
} Commit;

WHIM_METHOD(WhimSteward, whim_commit_advance, WhimReply)
{
    Commit *commit = (Commit *)(intptr_t)args->tag;
    Stage next = {commit->array,
                  inquiry_open(whim_callback(whim_self(self), whim_commit_advance, args->tag))};
    if (commit->state == AWAITS_QUIESCENCE) {
        commit->state = AWAITS_APPLY;
        whim_broadcast(stewards(), whim_commit_apply, &next);
    } else if (commit->state == AWAITS_APPLY) {
        commit->state = AWAITS_COUNT;
        whim_broadcast(stewards(), whim_commit_count, &next, .data = whim_data(args),
                       .size = whim_data_size(args));
    } else {
        whim_broadcast(stewards(), whim_commit_release, &commit->array);
        whim_reply(commit->done, &shard_find(this_worker, commit->array.id)->census.total, sizeof(int64_t));
        free(commit);
    }
}

void whim_commit(WhimCollection array, WhimCallback done)
{
    Worker *worker = require_sparse(array, "whim_commit");
    Commit *commit = memory_alloc(sizeof *commit);
    *commit = (Commit){array, done, AWAITS_QUIESCENCE};
    quiescence_await_alone(worker, TURN_FIRST,
                           whim_callback(whim_here(stewards()), whim_commit_advance, (intptr_t)commit));
}

bool sparse_describe_undelivered(const Shard *shard, char *text, size_t size)
{
    const Route *first = NULL;
    size_t count = 0;
    for (size_t slot = 0; slot < shard->directory.capacity; slot++) {
        const Route *route = route_in_slot(shard, slot);
        if (route && !route->exists && route->held.first && (count++ == 0 || route->index < first->index))
            first = route;
    }
    if (!first)
        return false;
    const Message *message = first->held.first;
    snprintf(text, size,
             "%s waits for " ELEMENT_FORMAT ", which was deleted or never inserted (such elements here: %zu)",
             message->envelope.kind == MESSAGE_MIGRATION ? "whim_migrate" : method_of(message)->entry.name,
             first->index, shard->type->entry.name, count);
    return true;
}

bool sparse_describe_uncommitted(const Shard *shard, char *text, size_t size)
{
    size_t inserted = 0, deleted = 0;
    for (size_t at = 0; at < shard->changes.count; at++) {
        const Route *route = shard->changes.items[at].route;
        inserted += route->exists && !route->has_joined;
        deleted += route->is_deleted;
    }
    if (inserted + deleted > 0)
        snprintf(text, size, "%zu insertions and %zu deletions in a sparse array of %s wait for whim_commit",
                 inserted, deleted, shard->type->entry.name);
    return inserted + deleted > 0;
}
