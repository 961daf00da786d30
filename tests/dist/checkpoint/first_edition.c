/* Saves a job to $CHECKPOINTS for second_edition.c to restart. It wrote stored/first_edition. */
#include "../runtime/scenario.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int64_t value;
    WhimBatcher *batcher;
} Cell;
typedef Cell Memo;
typedef Cell Spare;

static void never_launch(void *, WhimBatch *)
{
    EXPECT(false);
}

static const WhimBatchRules rules = {.request_size = sizeof(int64_t), .launch = never_launch};

static void cell_pack(WhimPacker *packer, void *object)
{
    Cell *cell = object;
    whim_pack(packer, cell->value);
    whim_pack_batcher(packer, &cell->batcher, cell, &rules);
}

static void cell_destroy(void *object)
{
    whim_batcher_destroy(((Cell *)object)->batcher);
}

WHIM_CHARE(Cell, .pack = cell_pack, .destroy = cell_destroy);
WHIM_CHARE(Memo, .restarts_zeroed = true);
WHIM_CHARE(Spare, .restarts_zeroed = true);

WHIM_MAP(in_turn)
{
    return (int)(element->index % element->worker_count);
}

WHIM_MAP(at_the_start)
{
    return 0;
}

WHIM_METHOD(Cell, cell_add, WhimReply)
{
}

WHIM_METHOD(Cell, cell_dropped, WhimReply)
{
}

WHIM_INBOX(Cell, cell_letters, int64_t)
{
}

WHIM_INBOX(Cell, cell_notes, int64_t)
{
}

WHIM_INBOX(Cell, cell_parcels, int32_t)
{
}

WHIM_METHOD(Cell, cell_set_up, WhimNothing)
{
    self->value = whim_index(self);
    self->batcher = whim_batcher_create(self, &rules);
    whim_batcher_submit(self->batcher, &(int64_t){10}, whim_callback(whim_self(self), cell_add, 0));
    whim_send(whim_self(self), cell_letters, &(int64_t){100});
}

typedef struct {
    WhimCollection cells, memos;
    WhimCallback add, dropped;
} State;

static State state;

static void state_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(State *)object);
}

static void create(void)
{
    state.cells = whim_array_with(Cell, 3, .map = &in_turn);
    state.memos = whim_array_with(Memo, 9, .sparse = true);
    state.add = whim_callback_all(state.cells, cell_add, 0);
    state.dropped = whim_callback_all(state.cells, cell_dropped, 0);
    whim_insert(whim_at(state.memos, 4));
    whim_commit(state.memos, (WhimCallback){});
    whim_broadcast(state.cells, cell_set_up, WHIM_NOTHING);
}

static void use_a_type(void)
{
    whim_group(Spare);
}

static void use_a_map(void)
{
    whim_array_with(Cell, 1, .map = &at_the_start);
}

static void use_an_inbox(void)
{
    whim_send(whim_at(state.cells, 2), cell_notes, &(int64_t){});
}

static void use_an_inbox_that_grows(void)
{
    whim_send(whim_at(state.cells, 2), cell_parcels, &(int32_t){});
}

static void save(void)
{
    EXPECT(whim_checkpoint(getenv("CHECKPOINTS"), state_pack, &state).ok);
}

static void restore(void)
{
    puts(whim_restore(getenv("CHECKPOINTS"), state_pack, &state).message);
}

const Scenario scenarios[] = {
    SCENARIO(create),
    SCENARIO(use_a_type),
    SCENARIO(use_a_map),
    SCENARIO(use_an_inbox),
    SCENARIO(use_an_inbox_that_grows),
    SCENARIO(save),
    SCENARIO(restore),
    {},
};
