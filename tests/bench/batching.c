/* Times tiny requests to the GPU, from the asking chare to its checked answer, beside what a program would do
 * without a batcher: whimrun LAYOUT tests/bench/batching */
#include "batching_kernel.h"
#include "timing.h"

#include <whimbrel.h>

enum { ASKERS_PER_ENGINE = 4096, REQUESTS_IN_A_REPETITION = 16, CAPACITY = 1024 };
constexpr double PAUSE_SECONDS = 100e-6; /* long enough for the device and CUDA's threads to fall idle */

typedef struct {
    WhimStream *stream;
    WhimBatcher *batcher;
} Engine;

static void engine_destroy(void *chare)
{
    Engine *engine = chare;
    whim_batcher_destroy(engine->batcher);
    whim_stream_destroy(engine->stream);
}
WHIM_CHARE(Engine, .destroy = engine_destroy);

static void engine_launch(void *owner, WhimBatch *batch)
{
    WhimStream *stream = ((Engine *)owner)->stream;
    WhimMappedBatch mapped = whim_batch_map(batch, stream, sizeof(int64_t));
    launch_negate(stream, mapped.requests, mapped.results, whim_batch_count(batch));
    whim_batch_complete_after(batch, stream, mapped.results, sizeof(int64_t));
}

WHIM_METHOD(Engine, engine_open, WhimCallback)
{
    WhimBatchRules rules = {sizeof(int64_t), CAPACITY, .goes_when_idle = true, .launch = engine_launch};
    self->batcher = whim_batcher_create(self, &rules);
    self->stream = whim_stream_create(whim_device(nullptr));
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, *args);
}

typedef struct {
    int64_t value;
    WhimCallback reply;
} Request;

WHIM_METHOD(Engine, engine_request, Request)
{
    whim_batcher_submit(self->batcher, &args->value, args->reply);
}

/* Has one request under way at a time. */
typedef struct {
    WhimChare engine;
    int64_t requests_left;
    bool is_lone; /* it pauses before each request, and times it */
    double seconds;
    WhimCallback done;
} Asker;
WHIM_CHARE(Asker);
WHIM_DECLARE_METHOD(Asker, asker_answered, WhimReply);

static void ask(Asker *asker)
{
    WhimChare me = whim_self(asker);
    if (asker->is_lone) {
        for (double end = whim_seconds() + PAUSE_SECONDS; whim_seconds() < end;)
            continue;
        asker->seconds -= whim_seconds();
    }
    int64_t value = asker->requests_left << 32 | me.index;
    whim_send_bundled(asker->engine, engine_request,
                      &(Request){value, whim_callback(me, asker_answered, value)});
}

WHIM_METHOD(Asker, asker_answered, WhimReply)
{
    if (self->is_lone)
        self->seconds += whim_seconds();
    if (*(const int64_t *)whim_data(args) != -args->tag)
        whim_abort("an answer is wrong");
    if (--self->requests_left > 0)
        ask(self);
    else
        whim_contribute(self, WHIM_MAX_DOUBLE, &self->seconds, 1, self->done);
}

typedef struct {
    WhimCollection engines, askers;
    int64_t requests;
    WhimCallback done;
} Trial;

WHIM_METHOD(Asker, asker_start, Trial)
{
    *self = (Asker){whim_here(args->engines), args->requests, args->askers.size == 1, 0, args->done};
    ask(self);
}

static double time_requests(void *context, int64_t repetitions)
{
    Trial *trial = context;
    WhimFuture *over = whim_future();
    trial->requests = repetitions * REQUESTS_IN_A_REPETITION;
    trial->done = whim_fulfil(over);
    double started = whim_seconds();
    whim_broadcast(trial->askers, asker_start, trial);
    double waited = *(const double *)whim_wait(over);
    whim_future_free(over);
    return trial->askers.size == 1 ? waited : whim_seconds() - started;
}

/* Microseconds for each request. */
static Timing measure(WhimCollection engines, int64_t askers)
{
    WhimFuture *opened = whim_future();
    WhimCallback done = whim_fulfil(opened);
    whim_broadcast(engines, engine_open, &done);
    whim_wait(opened);
    whim_future_free(opened);
    Timing timing = time_repetitions(time_requests, &(Trial){engines, whim_array(Asker, askers), 0, {}});
    double requests = (double)askers * REQUESTS_IN_A_REPETITION;
    return (Timing){timing.median / requests, timing.best / requests};
}

typedef struct {
    WhimStream *stream;
    int64_t *value;
    bool with_host_function;
} Baseline;

static double time_bare(void *context, int64_t repetitions)
{
    const Baseline *baseline = context;
    WhimFuture *over = whim_future();
    double started = whim_seconds();
    launch_bare(baseline->stream, baseline->value, repetitions, baseline->with_host_function);
    whim_stream_notify(baseline->stream, whim_fulfil(over));
    whim_wait(over);
    whim_future_free(over);
    return whim_seconds() - started;
}

static void print_rate(const char *name, Timing timing)
{
    print_row(name, 1 / timing.median, 1 / timing.best, "M/s");
}

static int drive(int, char **)
{
    const char *why_not = nullptr;
    WhimDevice *device = whim_device(&why_not);
    if (!device)
        whim_abort("this benchmark needs a GPU: %s", why_not);
    int64_t ranks = whim_rank_count(), workers = ranks * whim_worker_count();
    printf("%s\n-n %-5d -t %-28d %12s %12s\n", whim_device_name(device), whim_rank_count(),
           whim_worker_count(), "median", "best");
    print_rate("requests to a node group", measure(whim_node_group(Engine), ranks * ASKERS_PER_ENGINE));
    print_rate("requests to a group", measure(whim_group(Engine), workers * ASKERS_PER_ENGINE));
    Timing lone = measure(whim_node_group(Engine), 1);
    print_row("a lone request", lone.median, lone.best, "us");

    Baseline baseline = {.stream = whim_stream_create(device)};
    baseline.value = whim_device_alloc(baseline.stream, sizeof *baseline.value);
    whim_stream_zero(baseline.stream, baseline.value, sizeof *baseline.value);
    print_rate("a bare launch each", time_repetitions(time_bare, &baseline));
    baseline.with_host_function = true;
    print_rate("a launch and a host function each", time_repetitions(time_bare, &baseline));
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
