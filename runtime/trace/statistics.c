#include "trace/statistics.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    Timing timing;
    int64_t phase;
} Row;

typedef struct {
    Place place;
    Nanoseconds idle;
} Idler;

struct Statistics {
    Nanoseconds began, elapsed;
    Row *rows; /* by phase, until they are sorted */
    Idler least_idle, most_idle;
    Nanoseconds idle;
    Traffic sent[REACH_COUNT];
    BatchClass batches[BATCH_CLASSES];
    uint64_t messages_allocated;
    WhimPoolStatistics device_pool, pinned_pool;
};

Statistics *statistics_open(void)
{
    Statistics *statistics = memory_zeroed(1, sizeof *statistics);
    statistics->rows = memory_zeroed(profile_phase_count(), sizeof(Row));
    for (size_t phase = 0; phase < profile_phase_count(); phase++)
        statistics->rows[phase].phase = (int64_t)phase;
    statistics->began = clock_now();
    return statistics;
}

/* A worker's own idle time would include the start-up and its wait to be asked, so it is derived. */
static void add_phases(Statistics *statistics, Place from, const Timing *phases)
{
    Nanoseconds busy = 0;
    for (size_t phase = PHASE_IDLE + 1; phase < profile_phase_count(); phase++) {
        timing_merge(&statistics->rows[phase].timing, phases[phase]);
        busy += phases[phase].total;
    }
    Idler idler = {from, busy < statistics->elapsed ? statistics->elapsed - busy : 0};
    statistics->idle += idler.idle;
    if (place_number(from) == 0 || idler.idle < statistics->least_idle.idle)
        statistics->least_idle = idler;
    if (idler.idle > statistics->most_idle.idle)
        statistics->most_idle = idler;
}

static void add_pool(WhimPoolStatistics *sum, const WhimPoolStatistics *pool)
{
    sum->requests += pool->requests;
    sum->allocations += pool->allocations;
    sum->releases += pool->releases;
    if (pool->peak_bytes > sum->peak_bytes)
        sum->peak_bytes = pool->peak_bytes;
}

void statistics_add(Statistics *statistics, Place from, const Measurements *measurements)
{
    if (place_number(from) == 0)
        statistics->elapsed = clock_now() - statistics->began;
    add_phases(statistics, from, measurements->phases);
    for (Reach reach = 0; reach < REACH_COUNT; reach++) {
        statistics->sent[reach].messages += measurements->sent[reach].messages;
        statistics->sent[reach].bytes += measurements->sent[reach].bytes;
    }
    for (int class = 0; class < BATCH_CLASSES; class++) {
        timing_merge(&statistics->batches[class].timing, measurements->batches[class].timing);
        statistics->batches[class].requests += measurements->batches[class].requests;
    }
    statistics->messages_allocated += measurements->messages_allocated;
    add_pool(&statistics->device_pool, &measurements->device_pool);
    add_pool(&statistics->pinned_pool, &measurements->pinned_pool);
}

static double in_units(Nanoseconds time, Nanoseconds unit)
{
    return (double)time / (double)unit;
}

static double percent_of_workers(const Statistics *statistics, Nanoseconds time, int worker_count)
{
    return 100 * in_units(time, statistics->elapsed) / worker_count;
}

static int longest_first(const void *left, const void *right)
{
    Nanoseconds first = ((const Row *)left)->timing.total, second = ((const Row *)right)->timing.total;
    return (first < second) - (first > second);
}

static void print_mean_and_longest(Timing timing)
{
    fprintf(stderr, " %12.2f %12.2f\n", in_units(timing.total, MICROSECOND) / (double)timing.count,
            in_units(timing.longest, MICROSECOND));
}

static void print_phases(Statistics *statistics)
{
    qsort(statistics->rows, profile_phase_count(), sizeof(Row), longest_first);
    fprintf(stderr, "\n%-32s %12s %12s %12s %12s %12s\n", "Method", "seconds", "share", "calls", "mean us",
            "longest us");
    for (const Row *row = statistics->rows; row < statistics->rows + profile_phase_count(); row++) {
        if (row->timing.count == 0)
            continue;
        fprintf(stderr, "%-32s %12.6f %11.1f%%", profile_phase_name(row->phase),
                in_units(row->timing.total, SECOND),
                percent_of_workers(statistics, row->timing.total, job_worker_count()));
        if (row->phase < PHASE_METHODS) {
            fputc('\n', stderr);
        } else {
            fprintf(stderr, " %12" PRIu64, row->timing.count);
            print_mean_and_longest(row->timing);
        }
    }
}

static void print_idler(const Statistics *statistics, const char *which, Idler idler)
{
    fprintf(stderr, "; %s %.1f%% (rank %d worker %d)", which, percent_of_workers(statistics, idler.idle, 1),
            idler.place.rank, idler.place.worker);
}

static void print_idleness(const Statistics *statistics)
{
    fprintf(stderr, "Idle: %.1f%%", percent_of_workers(statistics, statistics->idle, job_worker_count()));
    print_idler(statistics, "least", statistics->least_idle);
    print_idler(statistics, "most", statistics->most_idle);
    fputc('\n', stderr);
}

static void print_traffic(const Statistics *statistics)
{
    static const char *const names[REACH_COUNT] = {
        [REACH_SAME_WORKER] = "within a worker",
        [REACH_SAME_PROCESS] = "between threads",
        [REACH_NETWORK] = "between processes",
    };
    fprintf(stderr, "\n%-32s %12s %12s\n", "Messages", "count", "bytes");
    for (Reach reach = 0; reach < REACH_COUNT; reach++)
        fprintf(stderr, "%-32s %12" PRIu64 " %12" PRIu64 "\n", names[reach], statistics->sent[reach].messages,
                statistics->sent[reach].bytes);
}

static void print_batches(const Statistics *statistics)
{
    bool has_heading = false;
    for (int class = 0; class < BATCH_CLASSES; class++) {
        const BatchClass *batches = &statistics->batches[class];
        if (batches->timing.count == 0)
            continue;
        if (!has_heading)
            fprintf(stderr, "\n%-32s %12s %12s %12s %12s\n", "Batch size", "batches", "requests", "mean us",
                    "longest us");
        has_heading = true;
        uint64_t least = class ? UINT64_C(1) << (class - 1) : 0;
        char sizes[48];
        if (least < 2)
            snprintf(sizes, sizeof sizes, "%" PRIu64, least);
        else
            snprintf(sizes, sizeof sizes, "%" PRIu64 "-%" PRIu64, least, 2 * least - 1);
        fprintf(stderr, "%-32s %12" PRIu64 " %12" PRIu64, sizes, batches->timing.count, batches->requests);
        print_mean_and_longest(batches->timing);
    }
}

static void print_pool(const char *name, const WhimPoolStatistics *pool)
{
    if (pool->requests)
        fprintf(stderr, "%-32s %12" PRIu64 " %12" PRIu64 " %12" PRIu64 " %12zu\n", name, pool->allocations,
                pool->requests, pool->releases, pool->peak_bytes);
}

static void print_pools(const Statistics *statistics)
{
    fprintf(stderr, "\n%-32s %12s %12s %12s %12s\n", "Pool", "allocations", "requests", "releases",
            "peak bytes");
    fprintf(stderr, "%-32s %12" PRIu64 "\n", "messages", statistics->messages_allocated);
    print_pool("device memory", &statistics->device_pool);
    print_pool("pinned memory", &statistics->pinned_pool);
}

void statistics_print_and_close(Statistics *statistics)
{
    fflush(stdout);
    fprintf(stderr, "Whimbrel statistics: %.6f s with -n %d -t %d\n", in_units(statistics->elapsed, SECOND),
            layout.rank_count, layout.worker_count);
    print_idleness(statistics);
    print_phases(statistics);
    print_traffic(statistics);
    print_batches(statistics);
    print_pools(statistics);
    free(statistics->rows);
    free(statistics);
}
