/* Jobs that stall, each for another reason. */
#include "scenario.h"

typedef struct {
    WhimBatcher *batcher;
} Idler;
WHIM_CHARE(Idler);

WHIM_METHOD(Idler, join_unless_last, Done)
{
    if (whim_index(self) < whim_self(self).collection.size - 1)
        whim_contribute(self, WHIM_SUM_INT64, &(int64_t){1}, 1, args->done);
}

WHIM_METHOD(Idler, hear, WhimReply)
{
}

static void missing_member(void)
{
    whim_future();
    WhimFuture *sum = whim_future();
    whim_broadcast(whim_array(Idler, 12), join_unless_last, &(Done){whim_fulfil(sum)});
    whim_wait(sum); /* the line that the report names */
}

static void many_rounds(void)
{
    WhimCollection idlers = whim_array(Idler, 2);
    for (int round = 0; round < 20; round++)
        whim_broadcast(idlers, join_unless_last, &(Done){whim_callback(whim_at(idlers, 0), hear, 7)});
    (whim_wait)(whim_future());
}

static void forget(void *, WhimBatch *)
{
}

typedef struct {
    size_t capacity, requests, expected;
} Fill;

WHIM_METHOD(Idler, fill, Fill)
{
    self->batcher =
        whim_batcher_create(self, &(WhimBatchRules){.capacity = args->capacity, .launch = forget});
    for (size_t i = 0; i < args->requests; i++)
        whim_batcher_submit(self->batcher, NULL, (WhimCallback){});
    if (args->expected)
        whim_batcher_expect(self->batcher, args->expected);
}

static void open_batches(void)
{
    WhimCollection idlers = whim_group(Idler);
    whim_send(whim_at(idlers, 0), fill, &(Fill){.capacity = 2, .requests = 6});
    whim_send(whim_at(idlers, 1), fill, &(Fill){.requests = 4});
    whim_send(whim_at(idlers, 3), fill, &(Fill){.requests = 2, .expected = 5});
    whim_wait(whim_future());
}

const Scenario scenarios[] = {SCENARIO(missing_member), SCENARIO(many_rounds), SCENARIO(open_batches), {0}};
