/* first_edition.c after types, methods, maps and fields were added, removed and renamed. */
#include "../runtime/scenario.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int64_t value, factor;
    WhimBatcher *batcher;
} Block;
typedef Block Memo;
typedef Block Added;

WHIM_RENAMED(Cell, Brick);
WHIM_RENAMED(Brick, Block);
WHIM_RENAMED(cell_add, block_add);
WHIM_RENAMED(cell_letters, block_letters);
WHIM_RENAMED(in_turn, one_by_one);

static void echo(void *, WhimBatch *batch)
{
    whim_batch_complete(batch, whim_batch_requests(batch), sizeof(int64_t));
}

static const WhimBatchRules rules = {.request_size = sizeof(int64_t), .launch = echo};

static void block_pack(WhimPacker *packer, void *object)
{
    Block *block = object;
    whim_pack(packer, block->value);
    if (whim_stored_before(packer, 1))
        block->factor = 2;
    else
        whim_pack(packer, block->factor);
    whim_pack_batcher(packer, &block->batcher, block, &rules);
}

static void block_destroy(void *object)
{
    whim_batcher_destroy(((Block *)object)->batcher);
}

WHIM_CHARE(Block, .pack = block_pack, .destroy = block_destroy, .version = 1);
WHIM_CHARE(Memo, .pack = block_pack, .version = 1);
WHIM_CHARE(Added, .pack = block_pack, .version = 1);

WHIM_MAP(added)
{
    return 0;
}

WHIM_MAP(one_by_one)
{
    return (int)(element->index % element->worker_count);
}

WHIM_METHOD(Block, block_add, WhimReply)
{
    self->value += *(const int64_t *)whim_data(args);
}

WHIM_INBOX(Block, block_letters, int64_t)
{
    self->value += *args[0];
}

WHIM_INBOX(Block, cell_parcels, int64_t)
{
}

WHIM_METHOD(Block, block_finish, WhimNothing)
{
    whim_batcher_expect(self->batcher, 1);
    whim_expect(self, block_letters, 0, 1);
}

WHIM_METHOD(Block, block_report, WhimCallback)
{
    whim_contribute(self, WHIM_SUM_INT64, &(int64_t){self->value * self->factor}, 1, *args);
}

WHIM_METHOD(Memo, memo_report, WhimCallback)
{
    whim_contribute(self, WHIM_SUM_INT64, &(int64_t){whim_index(self) + self->value}, 1, *args);
}

static struct {
    WhimCollection blocks, memos;
    WhimCallback add, dropped;
} state;
static int64_t restarts;

WHIM_DRIVER_VERSION(3);

static void state_pack(WhimPacker *packer, void *)
{
    whim_pack(packer, state);
    if (!whim_stored_before(packer, 3))
        whim_pack(packer, restarts);
}

static void restore(void)
{
    WhimCheckpointStatus status = whim_restore(getenv("CHECKPOINTS"), state_pack, NULL);
    printf("restart %d %s\n", (int)++restarts, status.message);
}

static void save(void)
{
    whim_array_with(Added, 2, .map = &added);
    EXPECT(whim_checkpoint(getenv("CHECKPOINTS"), state_pack, NULL).ok);
}

static void finish(void)
{
    whim_broadcast(state.blocks, block_finish, WHIM_NOTHING);
    whim_reply(state.add, &(int64_t){1000}, sizeof(int64_t));
    await_quiescence();
    WhimFuture *blocks = whim_future(), *memos = whim_future();
    whim_broadcast(state.blocks, block_report, (WhimCallback[]){whim_fulfil(blocks)});
    whim_broadcast(state.memos, memo_report, (WhimCallback[]){whim_fulfil(memos)});
    EXPECT(await_int64(blocks) == INT64_C(2) * (0 + 1 + 2 + 3 * 1110));
    EXPECT(await_int64(memos) == 4);
}

static void call_what_was_dropped(void)
{
    whim_reply(state.dropped, NULL, 0);
}

const Scenario scenarios[] = {
    SCENARIO(restore), SCENARIO(save), SCENARIO(finish), SCENARIO(call_what_was_dropped), {0},
};
