/* Decides when a batch goes. */
#include "gpu/batcher.h"

#include "base/memory.h"
#include "core/external.h"
#include "gpu/batch.h"
#include "object/resident.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <whimbrel/checkpoint.h>
#include <whimbrel/job.h>

struct WhimBatcher {
    void *owner;
    const void *element; /* that it moves with; not the one that submits, who may be a local visitor */
    WhimBatchRules rules;
    WhimBatch *filling; /* NULL rather than empty */
    size_t last_count;  /* the next batch is likely to be as large as the last */
    size_t submitted;   /* in this round, launched or not */
    size_t expected;    /* 0 until the round is told its count */
    enum { UNPACKED, PACKED_FOR_CHECKPOINT, PACKED_FOR_MOVE } packing; /* the latest, if unchanged since */
    WhimIdleHook idle_hook;
    WhimBatcherStatistics statistics;
    LIST_ENTRY(WhimBatcher) link;
};

/* Kept by the process, because an owner may move between its workers. */
static LIST_HEAD(, WhimBatcher) batchers;
static pthread_mutex_t batchers_lock = PTHREAD_MUTEX_INITIALIZER;

WhimBatcher *whim_batcher_create(void *owner, const WhimBatchRules *rules)
{
    if (!rules->launch)
        whim_abort("a batcher needs a launch function");
    WhimBatcher *batcher = memory_alloc(sizeof *batcher);
    const void *running = worker_calling("whim_batcher_create")->running_element;
    *batcher = (WhimBatcher){.owner = owner, .element = running ? running : owner, .rules = *rules};
    pthread_mutex_lock(&batchers_lock);
    LIST_INSERT_HEAD(&batchers, batcher, link);
    pthread_mutex_unlock(&batchers_lock);
    return batcher;
}

static bool waits_for_more(const WhimBatcher *batcher)
{
    return batcher->filling || batcher->expected > 0;
}

static void refuse_to_lose_requests(const WhimBatcher *batcher)
{
    const WhimType *owner = resident_retiring();
    if (!owner || !waits_for_more(batcher))
        return;
    if (this_worker->activity == IN_SHUTDOWN)
        whim_abort("a %s was deleted while its batcher waits for more requests", owner->entry.name);
    if (batcher->packing != PACKED_FOR_MOVE)
        whim_abort(
            "a %s left its process while its batcher waits for more requests: its pack function must call "
            "whim_pack_batcher",
            owner->entry.name);
}

void whim_batcher_destroy(WhimBatcher *batcher)
{
    if (!batcher)
        return;
    refuse_to_lose_requests(batcher);
    whim_idle_hook_cancel(&batcher->idle_hook);
    pthread_mutex_lock(&batchers_lock);
    LIST_REMOVE(batcher, link);
    pthread_mutex_unlock(&batchers_lock);
    batch_free(batcher->filling);
    free(batcher);
}

static WhimBatch *filling_batch(WhimBatcher *batcher)
{
    if (!batcher->filling)
        batcher->filling = batch_create(batcher->rules.request_size, batcher->last_count);
    return batcher->filling;
}

void whim_pack_batcher(WhimPacker *packer, WhimBatcher **pointer, void *owner, const WhimBatchRules *rules)
{
    bool exists = !whim_unpacking(packer) && *pointer;
    whim_pack(packer, exists);
    if (whim_unpacking(packer))
        *pointer = exists ? whim_batcher_create(owner, rules) : NULL;
    if (!exists)
        return;
    WhimBatcher *batcher = *pointer;
    bool is_filling = batcher->filling != NULL;
    whim_pack(packer, batcher->submitted);
    whim_pack(packer, batcher->expected);
    whim_pack(packer, batcher->statistics);
    whim_pack(packer, is_filling);
    if (is_filling)
        batch_pack(packer, filling_batch(batcher));
    batcher->packing = whim_packing_checkpoint(packer) ? PACKED_FOR_CHECKPOINT : PACKED_FOR_MOVE;
}

/* The owner's function may submit, expect or destroy the batcher, so callers do nothing after this. */
static void launch(WhimBatcher *batcher, uint64_t *reason_count)
{
    WhimBatch *batch = filling_batch(batcher);
    size_t count = whim_batch_count(batch);
    batcher->filling = NULL;
    batcher->last_count = count;
    whim_idle_hook_cancel(&batcher->idle_hook);

    ++*reason_count;
    batcher->statistics.batches++;
    batcher->statistics.requests += count;
    if (count > batcher->statistics.largest_batch)
        batcher->statistics.largest_batch = count;
    batch_note_launch(batch);
    batcher->rules.launch(batcher->owner, batch);
}

static void launch_on_idle(void *context)
{
    WhimBatcher *batcher = context;
    launch(batcher, &batcher->statistics.idle_batches);
}

static void end_round(WhimBatcher *batcher)
{
    bool all_have_gone = batcher->submitted > 0 && !batcher->filling;
    batcher->submitted = 0;
    batcher->expected = 0;
    if (!all_have_gone)
        launch(batcher, &batcher->statistics.expected_batches);
}

void whim_batcher_submit(WhimBatcher *batcher, const void *request, WhimCallback done)
{
    WhimBatch *batch = filling_batch(batcher);
    batch_add(batch, request, done);
    batcher->packing = UNPACKED;
    if (++batcher->submitted == batcher->expected)
        end_round(batcher);
    else if (whim_batch_count(batch) == batcher->rules.capacity)
        launch(batcher, &batcher->statistics.full_batches);
    else if (batcher->rules.goes_when_idle)
        whim_idle_hook_arm(&batcher->idle_hook, batcher->element, launch_on_idle, batcher);
}

void whim_batcher_expect(WhimBatcher *batcher, size_t count)
{
    if (batcher->expected > 0)
        whim_abort("a batcher was told to expect %zu requests while its round has only %zu of %zu", count,
                   batcher->submitted, batcher->expected);
    if (count < batcher->submitted)
        whim_abort("a batcher was told to expect %zu requests but already has %zu", count,
                   batcher->submitted);
    batcher->expected = count;
    batcher->packing = UNPACKED;
    if (count == batcher->submitted)
        end_round(batcher);
}

WhimBatcherStatistics whim_batcher_statistics(const WhimBatcher *batcher)
{
    return batcher->statistics;
}

bool batchers_have_unsaved_requests(void)
{
    bool found = batches_unfinished() > 0;
    pthread_mutex_lock(&batchers_lock);
    for (const WhimBatcher *batcher = LIST_FIRST(&batchers); batcher; batcher = LIST_NEXT(batcher, link))
        found |= waits_for_more(batcher) && batcher->packing == UNPACKED;
    pthread_mutex_unlock(&batchers_lock);
    return found;
}

void batchers_note_waits(StallNotes *notes)
{
    size_t unfinished = batches_unfinished();
    if (unfinished)
        stall_note(notes, "batches of this process that were launched and never completed: %zu", unfinished);
    pthread_mutex_lock(&batchers_lock);
    for (const WhimBatcher *batcher = LIST_FIRST(&batchers); batcher; batcher = LIST_NEXT(batcher, link)) {
        if (batcher->expected)
            stall_note(notes, "a batcher of this process has %zu of the %zu requests that its round expects",
                       batcher->submitted, batcher->expected);
        else if (batcher->filling)
            stall_note(
                notes,
                "a batcher of this process holds %zu requests, and its round has not been told a count",
                whim_batch_count(batcher->filling));
    }
    pthread_mutex_unlock(&batchers_lock);
}
