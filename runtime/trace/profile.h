/* What one worker measures for WHIM_STATS and WHIM_TRACE. Without them its profile is NULL, and each hook
 * costs one test of that pointer. */
#ifndef WHIM_TRACE_PROFILE_H
#define WHIM_TRACE_PROFILE_H

#include "base/clock.h"
#include "base/message.h"

#include <stdio.h>
#include <whimbrel/gpu.h>

typedef struct Profile Profile;

/* A worker is in one phase at a time. Method n is PHASE_METHODS + n. A batch only lends its name to spans. */
enum { PHASE_IDLE, PHASE_RUNTIME, PHASE_DRIVER, PHASE_LOOP_HELP, PHASE_BATCH, PHASE_METHODS };

typedef struct {
    int64_t number;
    int64_t detail; /* the index of a method's chare, or the size of a batch */
} Phase;

typedef struct {
    Phase phase;
    Nanoseconds start, duration;
} Span;

typedef struct {
    uint64_t count;
    Nanoseconds total, longest;
} Timing;

typedef enum { REACH_SAME_WORKER, REACH_SAME_PROCESS, REACH_NETWORK, REACH_COUNT } Reach;

typedef struct {
    uint64_t messages, bytes;
} Traffic;

/* Class 0 holds the empty batches, and class n those of 2^(n-1) to 2^n - 1 requests. */
enum { BATCH_CLASSES = 65 };

typedef struct {
    Timing timing;
    uint64_t requests;
} BatchClass;

/* What a worker sends to rank 0: this, then a Timing for each phase, then its spans. */
typedef struct {
    Nanoseconds to_wall_clock; /* to add to this worker's times */
    Nanoseconds opened;
    uint64_t span_count, spans_dropped;
    Traffic sent[REACH_COUNT];
    BatchClass batches[BATCH_CLASSES];
    uint64_t messages_allocated;
    WhimPoolStatistics device_pool, pinned_pool; /* only from a process's worker 0 */
    Timing phases[];
} Measurements;

size_t profile_phase_count(void);
const char *profile_phase_name(int64_t number);

static inline const Span *measurements_spans(const Measurements *measurements)
{
    return (const Span *)(measurements->phases + profile_phase_count());
}

Profile *profile_open(bool keeps_spans);
/* Accepts NULL. */
void profile_close(Profile *profile);
/* For the counts that others keep. */
Measurements *profile_measurements(Profile *profile);
void profile_write(const Profile *profile, FILE *out);

/* These four need a profile. */
Phase profile_begin_phase(Profile *profile, Phase phase);
void profile_end_phase(Profile *profile, Phase outer);
void profile_message(Profile *profile, Reach reach, const Message *message);
void profile_batch(Profile *profile, size_t requests, Nanoseconds launched);

/* Returns the phase to hand to profile_leave. */
static inline Phase profile_enter(Profile *profile, int64_t number)
{
    return profile ? profile_begin_phase(profile, (Phase){.number = number}) : (Phase){};
}

static inline void profile_leave(Profile *profile, Phase outer)
{
    if (profile)
        profile_end_phase(profile, outer);
}

void profile_measure_call(Profile *profile, const WhimMethod *method, void *self, const void *args);

/* Runs a method. */
static inline void profile_call(Profile *profile, const WhimMethod *method, void *self, const void *args)
{
    if (__builtin_expect(profile != NULL, 0))
        profile_measure_call(profile, method, self, args);
    else
        method->call(self, args);
}

static inline void timing_merge(Timing *into, Timing from)
{
    into->count += from.count;
    into->total += from.total;
    if (from.longest > into->longest)
        into->longest = from.longest;
}

#endif
