/* Ten thousand chares each want one number's Collatz steps counted on the GPU. A node group merges their
 * requests into a few launches: whimrun -n 2 ./batching */
#include "batching_kernel.h"

#include <inttypes.h>
#include <stdio.h>
#include <whimbrel.h>

typedef struct {
    WhimStream *stream;
    WhimBatcher *batcher;
} Counter;

static void counter_destroy(void *chare)
{
    Counter *counter = chare;
    whim_batcher_destroy(counter->batcher);
    whim_stream_destroy(counter->stream);
}
WHIM_CHARE(Counter, .destroy = counter_destroy);

static void counter_launch(void *owner, WhimBatch *batch)
{
    WhimStream *stream = ((Counter *)owner)->stream;
    WhimMappedBatch mapped = whim_batch_map(batch, stream, sizeof(int64_t));
    launch_count_steps(stream, mapped.requests, mapped.results, whim_batch_count(batch));
    whim_batch_complete_after(batch, stream, mapped.results, sizeof(int64_t));
}

typedef struct {
    int64_t number;
    WhimCallback reply;
} Request;

WHIM_METHOD(Counter, counter_request, Request)
{
    if (!self->batcher) {
        WhimBatchRules rules = {sizeof(int64_t), .capacity = 4096, .goes_when_idle = true,
                                .launch = counter_launch};
        self->batcher = whim_batcher_create(self, &rules);
        self->stream = whim_stream_create(whim_device(NULL));
    }
    whim_batcher_submit(self->batcher, &args->number, args->reply);
}

typedef struct {
    WhimCallback done;
} Asker;
WHIM_CHARE(Asker);

WHIM_METHOD(Asker, asker_answered, WhimReply)
{
    whim_contribute(self, WHIM_MAX_INT64, whim_data(args), 1, self->done);
}

typedef struct {
    WhimCollection counters;
    WhimCallback done;
} Ask;

WHIM_METHOD(Asker, asker_ask, Ask)
{
    self->done = args->done;
    Request request = {whim_index(self) + 1, whim_callback(whim_self(self), asker_answered, 0)};
    whim_send_bundled(whim_here(args->counters), counter_request, &request);
}

static int drive(int argc, char **argv)
{
    (void)argc, (void)argv;
    const char *why_not = NULL;
    if (!whim_device(&why_not)) {
        fprintf(stderr, "This example needs a GPU: %s\n", why_not);
        return 77;
    }
    WhimFuture *most = whim_future();
    whim_broadcast(whim_array(Asker, 10000), asker_ask, &(Ask){whim_node_group(Counter), whim_fulfil(most)});
    printf("The slowest number up to 10000 takes %" PRId64 " steps\n", *(const int64_t *)whim_wait(most));
    whim_future_free(most);
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
