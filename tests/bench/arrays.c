/* Times arrays through the public API. Each argument names a benchmark; with none, the quick ones run.
 *
 *     whimrun -t 2 tests/bench/arrays migration sum round-trip
 *     whimrun -t 15 tests/bench/arrays sum            (8 elements a worker, and 2)
 *     whimrun -t 2 tests/bench/arrays million         (saves to, and leaves, $CHECKPOINTS if that is set)
 *     whimrun -t 2 tests/bench/arrays restore         (from $CHECKPOINTS) */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <whimbrel.h>
#include <whimbrel/test.h>

enum { REPEATS = 101, LAPS = 200, MILLION = 1000000, LUGGAGE = 4096 };

typedef struct {
    int64_t laps_left;
    WhimCallback done;
} Runner;
typedef Runner Rover;

typedef struct {
    Runner runner;
    char luggage[LUGGAGE];
} Porter;

typedef struct {
    double value;
} Grain;

static void rover_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Rover *)object);
}

static void porter_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Porter *)object);
}

static void grain_pack(WhimPacker *packer, void *object)
{
    whim_pack(packer, *(Grain *)object);
}

WHIM_CHARE(Runner, .restarts_zeroed = true);
WHIM_CHARE(Rover, .pack = rover_pack);
WHIM_CHARE(Porter, .pack = porter_pack);
WHIM_CHARE(Grain, .pack = grain_pack, .declares_load = true);

static int job_workers(void)
{
    return whim_rank_count() * whim_worker_count();
}

/* Returns the first eight bytes of the result, if it has any. */
static double await(WhimFuture *future)
{
    const double *result = whim_wait(future);
    double value = whim_future_size(future) ? *result : 0;
    whim_future_free(future);
    return value;
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void time_laps(const char *name, void (*run)(WhimCollection array), WhimCollection array)
{
    double times[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        double start = whim_seconds();
        run(array);
        times[i] = (whim_seconds() - start) * 1e6 / LAPS;
    }
    qsort(times, REPEATS, sizeof *times, ascending);
    printf("%-34s %4d elements %8.3f us (best %.3f)\n", name, (int)array.size, times[REPEATS / 2], times[0]);
}

/* Returns false, and says so to the driver, after the last lap. */
static bool runs_on(Runner *runner)
{
    if (runner->laps_left-- > 0)
        return true;
    whim_reply(runner->done, NULL, 0);
    return false;
}

/* From the first worker to the last and back, a lap each. */
WHIM_METHOD(Porter, porter_arrive, WhimReply)
{
    int to = args->tag ? 0 : job_workers() - 1;
    if (runs_on(&self->runner))
        whim_migrate(whim_self(self), to / whim_worker_count(), to % whim_worker_count(),
                     whim_callback(whim_self(self), porter_arrive, !args->tag));
}

WHIM_METHOD(Porter, porter_start, Runner)
{
    self->runner = *args;
    whim_send(whim_self(self), porter_arrive, &(WhimReply){});
}

static void run_porter(WhimCollection porters)
{
    WhimFuture *done = whim_future();
    whim_send(whim_at(porters, 0), porter_start, &(Runner){LAPS, whim_fulfil(done)});
    await(done);
}

static void migration(void)
{
    time_laps("migrating 4 KiB", run_porter, whim_array(Porter, 1));
}

WHIM_METHOD(Runner, runner_add, WhimCallback)
{
    whim_contribute(self, WHIM_SUM_DOUBLE, &(double){1}, 1, *args);
}

WHIM_METHOD(Rover, rover_add, WhimCallback)
{
    whim_contribute(self, WHIM_SUM_DOUBLE, &(double){1}, 1, *args);
}

WHIM_METHOD(Grain, grain_add, WhimCallback)
{
    whim_add_load(self, (double)(whim_index(self) % 100));
    self->value = 1;
    whim_contribute(self, WHIM_SUM_DOUBLE, &self->value, 1, *args);
}

static double add_up(WhimCollection array, const WhimMethod *add)
{
    WhimFuture *sum = whim_future();
    WhimCallback done = whim_fulfil(sum);
    whim_broadcast_call(array, add, &(WhimCall){.args = &done});
    return await(sum);
}

static void sum_runners(WhimCollection runners)
{
    for (int lap = 0; lap < LAPS; lap++)
        WHIM_ASSERT(add_up(runners, &whim_method_runner_add) == (double)runners.size);
}

static void sum_rovers(WhimCollection rovers)
{
    for (int lap = 0; lap < LAPS; lap++)
        WHIM_ASSERT(add_up(rovers, &whim_method_rover_add) == (double)rovers.size);
}

static void to_the_next_worker(const WhimLoads *loads, int *workers)
{
    for (int64_t i = 0; i < loads->count; i++)
        workers[i] = (workers[i] + 1) % loads->worker_count;
}

static void balance(WhimCollection array, WhimStrategy *strategy)
{
    WhimFuture *balanced = whim_future();
    whim_balance(array, strategy, whim_fulfil(balanced));
    await(balanced);
}

static void sum(void)
{
    time_laps("broadcast + sum", sum_runners, whim_array(Runner, 2 * job_workers()));
    time_laps("broadcast + sum", sum_runners, whim_array(Runner, 8 * job_workers()));
    WhimCollection rovers = whim_array(Rover, 8 * job_workers());
    time_laps("broadcast + sum, movable", sum_rovers, rovers);
    balance(rovers, to_the_next_worker);
    time_laps("broadcast + sum, all moved", sum_rovers, rovers);
}

/* The first two elements of an array in which they share a worker. */
static void bounce(Runner *self, const WhimMethod *method)
{
    WhimChare other = whim_self(self);
    other.index = !other.index;
    if (other.index == 0 || runs_on(self))
        whim_send_call(other, method, &(WhimCall){.args = &(int64_t){}});
}

WHIM_METHOD(Runner, runner_bounce, int64_t)
{
    bounce(self, &whim_method_runner_bounce);
}

WHIM_METHOD(Rover, rover_bounce, int64_t)
{
    bounce(self, &whim_method_rover_bounce);
}

static void run_bounces(WhimCollection array, const WhimMethod *method)
{
    WhimFuture *done = whim_future();
    Runner *first = whim_local(whim_at(array, 0));
    *first = (Runner){LAPS, whim_fulfil(done)};
    bounce(first, method);
    await(done);
}

static void bounce_runners(WhimCollection runners)
{
    run_bounces(runners, &whim_method_runner_bounce);
}

static void bounce_rovers(WhimCollection rovers)
{
    run_bounces(rovers, &whim_method_rover_bounce);
}

static void round_trip(void)
{
    WhimCollection runners = whim_array(Runner, 2 * job_workers()),
                   rovers = whim_array(Rover, 2 * job_workers());
    WhimFuture *created = whim_future();
    whim_on_quiescence(whim_fulfil(created));
    await(created);
    time_laps("round trip on one worker", bounce_runners, runners);
    time_laps("round trip on one worker, movable", bounce_rovers, rovers);
}

/* With the time since the last call. */
static void note(const char *what)
{
    static double last;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (what)
        printf("%-34s %8.1f ms, peak %4ld MiB on rank 0\n", what, (whim_seconds() - last) * 1e3,
               usage.ru_maxrss >> 10);
    last = whim_seconds();
}

static void sum_grains(WhimCollection grains, const char *what)
{
    WHIM_ASSERT(add_up(grains, &whim_method_grain_add) == MILLION);
    note(what);
}

static void handle_pack(WhimPacker *packer, void *handle)
{
    whim_pack(packer, *(WhimCollection *)handle);
}

static void million(void)
{
    note(NULL);
    WhimCollection grains = whim_array(Grain, MILLION);
    sum_grains(grains, "create, broadcast + sum");
    sum_grains(grains, "broadcast + sum");
    balance(grains, whim_refine);
    note("balance, refine");
    sum_grains(grains, "broadcast + sum");
    balance(grains, whim_greedy);
    note("balance, greedy");
    sum_grains(grains, "broadcast + sum after that");
    if (!getenv("CHECKPOINTS"))
        return;
    WhimCheckpointStatus status = whim_checkpoint(getenv("CHECKPOINTS"), handle_pack, &grains);
    WHIM_ASSERTF(status.ok, "%s", status.message);
    note("checkpoint");
}

static void restore(void)
{
    note(NULL);
    WhimCollection grains;
    WhimCheckpointStatus status = whim_restore(getenv("CHECKPOINTS"), handle_pack, &grains);
    WHIM_ASSERTF(status.restarted, "%s", status.message);
    note("restore");
    sum_grains(grains, "broadcast + sum");
}

static void sparse_million(void)
{
    note(NULL);
    WhimCollection grains = whim_array_with(Grain, INT64_MAX, .sparse = true);
    for (int64_t i = 0; i < MILLION; i++)
        whim_insert(whim_at(grains, i << 40));
    WhimFuture *committed = whim_future();
    whim_commit(grains, whim_fulfil(committed));
    await(committed);
    note("insert and commit");
    sum_grains(grains, "broadcast + sum");
}

static const struct {
    const char *name;
    void (*run)(void);
} benchmarks[] = {{"migration", migration}, {"sum", sum},         {"round-trip", round_trip},
                  {"million", million},     {"restore", restore}, {"sparse-million", sparse_million}};
enum { QUICK_BENCHMARKS = 3, BENCHMARKS = sizeof benchmarks / sizeof *benchmarks };

static int drive(int argc, char **argv)
{
    for (int i = 0; argc == 1 && i < QUICK_BENCHMARKS; i++)
        benchmarks[i].run();
    for (int argument = 1; argument < argc; argument++) {
        int i = 0;
        while (i < BENCHMARKS && strcmp(benchmarks[i].name, argv[argument]) != 0)
            i++;
        if (i == BENCHMARKS)
            whim_abort("there is no benchmark %s", argv[argument]);
        benchmarks[i].run();
    }
    return 0;
}

int main(int argc, char **argv)
{
    return whim_run(argc, argv, drive);
}
