/* Jobs that cannot be saved or restarted, each for one reason. They work in the directory $CHECKPOINTS. */
#include "../runtime/scenario.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int64_t value;
    WhimBatcher *batcher;
} Cell;
typedef Cell Rock;
typedef Cell Cache;

static void cell_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, ((Cell *)object)->value);
}

static void cell_destroy(void *object)
{
    whim_batcher_destroy(((Cell *)object)->batcher);
}

WHIM_CHARE(Cell, .pack = cell_pack, .destroy = cell_destroy, .version = 2);
WHIM_CHARE(Rock);
WHIM_CHARE(Cache, .restarts_zeroed = true);
WHIM_DRIVER_VERSION(1);

static void save(void)
{
    WhimCheckpointStatus status = whim_checkpoint(getenv("CHECKPOINTS"), NULL, NULL);
    puts(status.ok ? "saved" : status.message);
}

static void restore(void)
{
    WhimCheckpointStatus status = whim_restore(getenv("CHECKPOINTS"), NULL, NULL);
    puts(status.restarted ? "restored" : status.message);
}

static void no_pack_function(void)
{
    whim_chare(Rock, whim_rank_count() - 1);
    save();
}

WHIM_METHOD(Cell, cell_join, WhimNothing)
{
    whim_contribute(self, WHIM_BARRIER, NULL, 0, (WhimCallback){});
}

static void open_reduction(void)
{
    whim_send(whim_at(whim_array(Cell, 4), 3), cell_join, WHIM_NOTHING);
    save();
}

static void uncommitted(void)
{
    whim_insert(whim_at(whim_array_with(Cell, 4, .sparse = true), 3));
    save();
}

static void waiting_message(void)
{
    WhimChare cell = whim_at(whim_array_with(Cell, 4, .sparse = true), 3);
    whim_send(cell, cell_join, WHIM_NOTHING);
    save();
    whim_insert(cell);
}

WHIM_METHOD(Cell, cell_number_itself, WhimNothing)
{
    self->value = whim_index(self);
}

static void living_spawn(void)
{
    whim_spawn(cell_number_itself, WHIM_NOTHING);
    save();
}

WHIM_INBOX(Cache, cache_letters, WhimNothing)
{
}

static void unsaved_inbox(void)
{
    whim_broadcast(whim_group(Cache), cache_letters, WHIM_NOTHING);
    save();
}

static void never_launch(void *, WhimBatch *)
{
    EXPECT(false);
}

static void submit(Cell *self)
{
    self->batcher = whim_batcher_create(self, &(WhimBatchRules){.launch = never_launch});
    whim_batcher_submit(self->batcher, NULL, (WhimCallback){});
}

WHIM_METHOD(Cell, cell_submit, WhimNothing)
{
    submit(self);
}

static void waiting_request(void)
{
    whim_broadcast(whim_node_group(Cell), cell_submit, WHIM_NOTHING);
    save();
}

typedef Cell Stayer;

static void pack_only_for_checkpoints(WhimPacker *packer, void *object)
{
    if (whim_packing_checkpoint(packer))
        whim_pack_batcher(packer, &((Stayer *)object)->batcher, object,
                          &(WhimBatchRules){.launch = never_launch});
}

WHIM_CHARE(Stayer, .pack = pack_only_for_checkpoints, .destroy = cell_destroy);

WHIM_METHOD(Stayer, stayer_submit, WhimNothing)
{
    submit(self);
}

static void saved_requests_left_behind(void)
{
    WhimChare stayer = whim_at(whim_array(Stayer, 1), 0);
    whim_send(stayer, stayer_submit, WHIM_NOTHING);
    save();
    whim_migrate(stayer, 1, 0, (WhimCallback){});
}

static void members_that_differ(void)
{
    whim_broadcast(whim_group(Cell), cell_number_itself, WHIM_NOTHING);
    save();
}

static void a_later_cell(void)
{
    whim_array(Cell, 1);
    save();
}

static void restore_with_more_state(void)
{
    whim_restore(getenv("CHECKPOINTS"), cell_pack, &(Cell){});
}

static void restore_too_late(void)
{
    whim_array(Cell, 1);
    restore();
}

static void chatty_pack(WhimPacker *, void *cell)
{
    whim_send(*(WhimChare *)cell, cell_number_itself, WHIM_NOTHING);
}

static void pack_function_that_sends(void)
{
    WhimChare cell = whim_chare(Cell, 0);
    whim_checkpoint(getenv("CHECKPOINTS"), chatty_pack, &cell);
}

static void hasty_pack(WhimPacker *packer, void *)
{
    EXPECT(!whim_stored_before(packer, 3));
}

static void version_not_raised(void)
{
    whim_checkpoint(getenv("CHECKPOINTS"), hasty_pack, NULL);
}

const Scenario scenarios[] = {
    SCENARIO(save),
    SCENARIO(restore),
    SCENARIO(no_pack_function),
    SCENARIO(open_reduction),
    SCENARIO(uncommitted),
    SCENARIO(waiting_message),
    SCENARIO(living_spawn),
    SCENARIO(unsaved_inbox),
    SCENARIO(waiting_request),
    SCENARIO(saved_requests_left_behind),
    SCENARIO(members_that_differ),
    SCENARIO(a_later_cell),
    SCENARIO(restore_with_more_state),
    SCENARIO(version_not_raised),
    SCENARIO(restore_too_late),
    SCENARIO(pack_function_that_sends),
    {},
};
