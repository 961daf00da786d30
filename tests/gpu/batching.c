/* Clients all over the job have numbers squared through their process's server, whose batches take turns
 * at several streams and so complete out of order. */
#include "kernels.h"
#include "scenario.h"

#include <string.h>

enum { STREAMS = 3, ROUNDS = 6, REQUESTS_EACH = 5 };

typedef struct {
    int64_t clients;
    size_t capacity;
    bool is_mapped;
    bool goes_when_idle; /* or else rounds are told their counts */
} Plan;

typedef struct {
    WhimBatcher *batcher;
    WhimStream *streams[STREAMS];
    Plan plan;
    uint64_t launches;
} Server;

static void server_destroy(void *chare)
{
    Server *server = chare;
    whim_batcher_destroy(server->batcher);
    for (int i = 0; i < STREAMS; i++)
        whim_stream_destroy(server->streams[i]);
}
WHIM_CHARE(Server, .destroy = server_destroy);

static void square_mapped(WhimStream *stream, WhimBatch *batch)
{
    size_t count = whim_batch_count(batch);
    WhimMappedBatch mapped = whim_batch_map(batch, stream, sizeof(int64_t));
    whim_stream_copy(stream, mapped.results, mapped.requests, count * sizeof(int64_t));
    if (count > 0)
        launch_square(stream, mapped.results, count);
    whim_batch_complete_after(batch, stream, mapped.results, sizeof(int64_t));
}

static void server_launch(void *owner, WhimBatch *batch)
{
    Server *server = owner;
    WhimStream *stream = server->streams[server->launches++ % STREAMS];
    size_t count = whim_batch_count(batch);
    size_t size = count * sizeof(int64_t);
    EXPECT(server->plan.capacity == 0 || count <= server->plan.capacity);
    EXPECT(count > 0 || !server->plan.goes_when_idle);
    if (server->plan.is_mapped) {
        square_mapped(stream, batch);
        return;
    }

    int64_t *staged = whim_pinned_alloc(stream, size);
    int64_t *values = whim_device_alloc(stream, size);
    if (count > 0) {
        memcpy(staged, whim_batch_requests(batch), size);
        whim_stream_copy(stream, values, staged, size);
        launch_square(stream, values, count);
    }
    whim_batch_complete_after(batch, stream, values, sizeof(int64_t));
    whim_pinned_free(stream, staged);
    whim_device_free(stream, values);
}

typedef struct {
    Plan plan;
    WhimCallback done;
} Open;

WHIM_METHOD(Server, server_open, Open)
{
    self->plan = args->plan;
    self->batcher = whim_batcher_create(self, &(WhimBatchRules){.request_size = sizeof(int64_t),
                                                                .capacity = args->plan.capacity,
                                                                .goes_when_idle = args->plan.goes_when_idle,
                                                                .launch = server_launch});
    for (int i = 0; i < STREAMS; i++)
        self->streams[i] = new_stream();
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

typedef struct {
    int64_t value;
    WhimCallback done;
} Request;

WHIM_METHOD(Server, server_request, Request)
{
    whim_batcher_submit(self->batcher, &args->value, args->done);
}

/* `others` is the clients for a server, and the servers for a client. */
typedef struct {
    WhimCollection others;
    int64_t round;
    WhimCallback done;
} Round;

WHIM_METHOD(Server, server_expect, Round)
{
    whim_batcher_expect(self->batcher, whim_local_count(args->others) * REQUESTS_EACH);
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

static uint64_t batches_for(uint64_t requests, size_t capacity)
{
    return requests == 0 || capacity == 0 ? 1 : (requests + capacity - 1) / capacity;
}

WHIM_METHOD(Server, server_audit, Round)
{
    WhimBatcherStatistics statistics = whim_batcher_statistics(self->batcher);
    uint64_t per_round = whim_local_count(args->others) * REQUESTS_EACH;
    EXPECT(statistics.requests == ROUNDS * per_round);
    EXPECT(statistics.batches == self->launches);
    if (!self->plan.goes_when_idle)
        EXPECT(self->launches == ROUNDS * batches_for(per_round, self->plan.capacity));
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

typedef struct {
    int missing;
    int64_t sum;
    WhimCallback done;
} Client;
WHIM_CHARE(Client);

WHIM_METHOD(Client, client_answered, WhimReply)
{
    EXPECT(whim_data_size(args) == sizeof(int64_t));
    int64_t result = *(const int64_t *)whim_data(args);
    EXPECT(result == args->tag * args->tag);
    EXPECT(self->missing > 0);
    self->sum += result;
    if (--self->missing == 0)
        whim_contribute(self, WHIM_SUM_INT64, &self->sum, 1, self->done);
}

/* Each value is asked for once in the whole run, so a stale or misplaced result cannot pass. */
WHIM_METHOD(Client, client_ask, Round)
{
    WhimChare me = whim_self(self);
    *self = (Client){.missing = REQUESTS_EACH, .done = args->done};
    for (int i = 1; i <= REQUESTS_EACH; i++) {
        int64_t value = (args->round * me.collection.size + me.index) * REQUESTS_EACH + i;
        Request request = {value, whim_callback(me, client_answered, value)};
        if (i > 1)
            whim_send_bundled(whim_here(args->others), server_request, &request);
        else
            whim_send(whim_here(args->others), server_request, &request);
    }
}

static int64_t sum_of_squares(int64_t last)
{
    return last * (last + 1) * (2 * last + 1) / 6;
}

static void run_round(Plan plan, WhimCollection servers, WhimCollection clients, int64_t round)
{
    WhimFuture *told = whim_future();
    WhimFuture *sum = whim_future();
    Round expect = {clients, round, whim_fulfil(told)};
    bool is_told = !plan.goes_when_idle;
    if (is_told && round % 2 == 0)
        whim_broadcast(servers, server_expect, &expect);
    whim_broadcast(clients, client_ask, &(Round){servers, round, whim_fulfil(sum)});
    if (is_told && round % 2 == 1)
        whim_broadcast(servers, server_expect, &expect, .priority = 1);

    int64_t per_round = plan.clients * REQUESTS_EACH;
    EXPECT(*(const int64_t *)whim_wait(sum) ==
           sum_of_squares((round + 1) * per_round) - sum_of_squares(round * per_round));
    if (is_told)
        whim_wait(told);
}

static void run_plan(Plan plan)
{
    WhimCollection servers = whim_node_group(Server);
    WhimCollection clients = whim_array(Client, plan.clients);
    WhimFuture *opened = whim_future();
    whim_broadcast(servers, server_open, &(Open){plan, whim_fulfil(opened)});
    whim_wait(opened);

    for (int64_t round = 0; round < ROUNDS; round++)
        run_round(plan, servers, clients, round);

    WhimFuture *audited = whim_future();
    whim_broadcast(servers, server_audit, &(Round){clients, ROUNDS, whim_fulfil(audited)});
    whim_wait(audited);
}

SCENARIO(batching)
{
    /* Enough to fill several bundles each way. */
    run_plan((Plan){.clients = 300});
    run_plan((Plan){.clients = 100, .capacity = 32});
    run_plan((Plan){.clients = 100, .capacity = 64, .goes_when_idle = true});
    run_plan((Plan){.clients = 100, .capacity = 48, .is_mapped = true});
    /* All processes but one have rounds of no requests. */
    run_plan((Plan){.clients = 1});
    run_plan((Plan){.clients = 1, .is_mapped = true});
    /* A batch that goes full leaves nothing to go when idle. */
    run_plan((Plan){.clients = 1, .capacity = REQUESTS_EACH, .goes_when_idle = true});
}
