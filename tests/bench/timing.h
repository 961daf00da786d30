/* How the benchmarks take their samples and print them. */
#ifndef TESTS_BENCH_TIMING_H
#define TESTS_BENCH_TIMING_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_PAYLOAD = 1 << 10, LARGEST_PAYLOAD = 64 << 20 };

/* Microseconds for one repetition. */
typedef struct {
    double median, best;
} Timing;

static inline int ascending(const void *left, const void *right)
{
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

/* `sample` returns the seconds that so many repetitions took. */
static inline Timing time_repetitions(double (*sample)(void *context, int64_t repetitions), void *context)
{
    enum { SAMPLES = 15 };
    constexpr double shortest_seconds = 0.002; /* most samples then escape being preempted */
    int64_t repetitions = 1;
    /* One slow sample may be a cold start or a descheduled thread, so it takes two to settle the length. */
    for (int long_samples = 0; long_samples < 2;) {
        long_samples = sample(context, repetitions) < shortest_seconds ? 0 : long_samples + 1;
        if (long_samples == 0)
            repetitions *= 2;
    }
    double samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = 1e6 * sample(context, repetitions) / (double)repetitions;
    qsort(samples, SAMPLES, sizeof *samples, ascending);
    return (Timing){samples[SAMPLES / 2], samples[0]};
}

static inline void print_row(const char *name, double median, double best, const char *unit)
{
    printf("%-40s %12.3f %12.3f  %s\n", name, median, best, unit);
}

/* A repetition takes the payload there and back. */
static inline void print_payload_row(size_t size, const char *manner, Timing timing)
{
    char name[64];
    snprintf(name, sizeof name, "one way, %zu KiB%s", size >> 10, manner);
    print_row(name, timing.median / 2, timing.best / 2, "us");
}

#endif
