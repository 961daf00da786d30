/* Times the runtime through its public API: whimrun LAYOUT tests/bench/runtime [BENCHMARK]...
 * The layout decides whether the two ends share a thread, a process or neither. */
#include "timing.h"

#include <string.h>
#include <whimbrel.h>

enum { MESSAGES_PER_ACKNOWLEDGEMENT = 64 };

/* Element 0 leads: it starts each repetition and counts them. */
typedef struct {
    WhimChare partner;
    int64_t repetitions_left, received;
    WhimCallback done;
} Runner;
WHIM_CHARE(Runner);

typedef enum { ROUND_TRIP, WINDOW, BROADCAST_AND_SUM, HANDED_PAYLOAD, COPIED_PAYLOAD } Exercise;

typedef struct {
    Exercise exercise;
    size_t payload_size;
    int64_t repetitions;
    WhimCallback done;
} Start;

typedef struct {
    int64_t value;
} Word;

/* Call when a repetition is over. The last one answers the driver. */
static bool goes_on(Runner *self)
{
    if (whim_index(self) != 0 || --self->repetitions_left > 0)
        return true;
    whim_reply(self->done, NULL, 0);
    return false;
}

WHIM_METHOD(Runner, bounce, Word)
{
    if (goes_on(self))
        whim_send(self->partner, bounce, args);
}

WHIM_METHOD(Runner, bounce_buffer, WhimNothing)
{
    if (goes_on(self))
        whim_send(self->partner, bounce_buffer, args, .buffer = whim_take_data(args),
                  .size = whim_data_size(args));
}

WHIM_METHOD(Runner, bounce_copy, WhimNothing)
{
    if (goes_on(self))
        whim_send(self->partner, bounce_copy, args, .data = whim_data(args), .size = whim_data_size(args));
}

WHIM_DECLARE_METHOD(Runner, acknowledge, Word);

WHIM_METHOD(Runner, absorb, Word)
{
    if (++self->received % MESSAGES_PER_ACKNOWLEDGEMENT == 0)
        whim_send(self->partner, acknowledge, args);
}

static void send_window(const Runner *self)
{
    for (int64_t i = 0; i < MESSAGES_PER_ACKNOWLEDGEMENT; i++)
        whim_send(self->partner, absorb, &(Word){i});
}

WHIM_METHOD(Runner, acknowledge, Word)
{
    if (goes_on(self))
        send_window(self);
}

WHIM_DECLARE_METHOD(Runner, take_sum, WhimReply);

WHIM_METHOD(Runner, add_up, Word)
{
    WhimChare leader = whim_at(whim_self(self).collection, 0);
    whim_contribute(self, WHIM_SUM_INT64, &args->value, 1, whim_callback(leader, take_sum, 0));
}

WHIM_METHOD(Runner, take_sum, WhimReply)
{
    WhimCollection runners = whim_self(self).collection;
    if (*(const int64_t *)whim_data(args) != runners.size)
        whim_abort("a sum is wrong");
    if (goes_on(self))
        whim_broadcast(runners, add_up, &(Word){1});
}

static void *filled_buffer(size_t size)
{
    return memset(whim_buffer_alloc(size), 1, size);
}

WHIM_METHOD(Runner, start, Start)
{
    size_t size = args->payload_size;
    self->repetitions_left = args->repetitions;
    self->done = args->done;
    switch (args->exercise) {
    case ROUND_TRIP:
        whim_send(self->partner, bounce, &(Word){1});
        break;
    case WINDOW:
        send_window(self);
        break;
    case BROADCAST_AND_SUM:
        whim_broadcast(whim_self(self).collection, add_up, &(Word){1});
        break;
    case HANDED_PAYLOAD:
        whim_send(self->partner, bounce_buffer, WHIM_NOTHING, .buffer = whim_take_data(args), .size = size);
        break;
    case COPIED_PAYLOAD:
        whim_send(self->partner, bounce_copy, WHIM_NOTHING, .data = whim_data(args), .size = size);
        break;
    }
}

WHIM_METHOD(Runner, find_partner, WhimCallback)
{
    WhimCollection runners = whim_self(self).collection;
    self->partner = whim_at(runners, runners.size - 1 - whim_index(self));
    whim_contribute(self, WHIM_BARRIER, NULL, 0, *args);
}

static void await(WhimFuture *future)
{
    whim_wait(future);
    whim_future_free(future);
}

static WhimCollection make_runners(int64_t count)
{
    WhimCollection runners = whim_array(Runner, count);
    WhimFuture *ready = whim_future();
    WhimCallback done = whim_fulfil(ready);
    whim_broadcast(runners, find_partner, &done);
    await(ready);
    return runners;
}

typedef struct {
    WhimCollection runners;
    Exercise exercise;
    size_t payload_size;
} Trial;

static double time_sample(void *context, int64_t repetitions)
{
    const Trial *trial = context;
    WhimFuture *over = whim_future();
    Start plan = {trial->exercise, trial->payload_size, repetitions, whim_fulfil(over)};
    void *payload = filled_buffer(plan.payload_size);
    double started = whim_seconds();
    whim_send(whim_at(trial->runners, 0), start, &plan, .buffer = payload, .size = plan.payload_size);
    await(over);
    return whim_seconds() - started;
}

static Timing measure(int64_t runner_count, Exercise exercise, size_t payload_size)
{
    return time_repetitions(time_sample, &(Trial){make_runners(runner_count), exercise, payload_size});
}

static void time_round_trips(void)
{
    Timing timing = measure(2, ROUND_TRIP, 0);
    print_row("round trip, 8 B", timing.median, timing.best, "us");
}

static void time_message_rate(void)
{
    Timing timing = measure(2, WINDOW, 0);
    print_row("message rate, 8 B", MESSAGES_PER_ACKNOWLEDGEMENT / timing.median,
              MESSAGES_PER_ACKNOWLEDGEMENT / timing.best, "M/s");
}

static void time_broadcasts(void)
{
    for (int per_worker = 2; per_worker <= 8; per_worker *= 4) {
        int count = per_worker * whim_rank_count() * whim_worker_count();
        Timing timing = measure(count, BROADCAST_AND_SUM, 0);
        char name[64];
        snprintf(name, sizeof name, "broadcast + sum, %d elements", count);
        print_row(name, timing.median, timing.best, "us");
    }
}

static void time_payloads(void)
{
    for (size_t size = SMALLEST_PAYLOAD; size <= LARGEST_PAYLOAD; size *= 4)
        print_payload_row(size, " as .buffer", measure(2, HANDED_PAYLOAD, size));
    for (size_t size = SMALLEST_PAYLOAD; size <= LARGEST_PAYLOAD; size *= 4)
        print_payload_row(size, " as .data", measure(2, COPIED_PAYLOAD, size));
}

typedef struct {
    const char *name;
    void (*run)(void);
} Benchmark;

static const Benchmark benchmarks[] = {
    {"round-trip", time_round_trips},
    {"rate", time_message_rate},
    {"broadcast", time_broadcasts},
    {"payload", time_payloads},
    {},
};

static const Benchmark *find(const char *name)
{
    for (const Benchmark *benchmark = benchmarks; benchmark->name; benchmark++)
        if (strcmp(benchmark->name, name) == 0)
            return benchmark;
    whim_abort("the benchmarks are round-trip, rate, broadcast and payload, not '%s'", name);
}

static int drive(int argc, char **argv)
{
    printf("-n %-5d -t %-28d %12s %12s\n", whim_rank_count(), whim_worker_count(), "median", "best");
    for (const Benchmark *benchmark = benchmarks; argc == 1 && benchmark->name; benchmark++)
        benchmark->run();
    for (int i = 1; i < argc; i++)
        find(argv[i])->run();
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
