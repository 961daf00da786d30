/* Jobs whose statistics and traces are known beforehand. */
#include "scenario.h"

typedef struct {
    WhimBatcher *batcher;
} Clerk;

static void clerk_destroy(void *self)
{
    whim_batcher_destroy(((Clerk *)self)->batcher);
}
WHIM_CHARE(Clerk, .destroy = clerk_destroy);

static void complete_at_once(void *, WhimBatch *batch)
{
    whim_batch_complete(batch, NULL, 0);
}

/* Launches batches of 4, 4, 1 and 0 requests. */
WHIM_METHOD(Clerk, file_requests, WhimNothing)
{
    self->batcher = whim_batcher_create(self, &(WhimBatchRules){.capacity = 4, .launch = complete_at_once});
    for (int i = 0; i < 9; i++)
        whim_batcher_submit(self->batcher, NULL, (WhimCallback){});
    whim_batcher_expect(self->batcher, 9);
    whim_batcher_expect(self->batcher, 0);
}

WHIM_METHOD(Clerk, doze, WhimNothing)
{
    nap_milliseconds(5);
}

WHIM_METHOD(Clerk, blink, WhimNothing)
{
}

enum { BLINKS = 300 };

/* The last worker's spans are too many for a coalesced message. */
static void office(void)
{
    static const char kilobyte[1000];
    WhimCollection clerks = whim_group(Clerk);
    whim_broadcast(clerks, file_requests, WHIM_NOTHING);
    whim_broadcast(clerks, doze, WHIM_NOTHING);
    for (int i = 0; i < BLINKS; i++)
        whim_send(whim_at(clerks, clerks.size - 1), blink, WHIM_NOTHING, .data = kilobyte,
                  .size = sizeof kilobyte);
}

const Scenario scenarios[] = {SCENARIO(office), {0}};
