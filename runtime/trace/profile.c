#include "trace/profile.h"

#include "base/registry.h"

#include <stdlib.h>

enum { MOST_SPANS = 1 << 20 };

struct Profile {
    Phase phase;
    Nanoseconds since;
    bool keeps_spans;
    Span *spans;
    size_t span_capacity;
    Measurements *measurements;
};

size_t profile_phase_count(void)
{
    return PHASE_METHODS + registry_count(WHIM_TABLE_METHODS);
}

const char *profile_phase_name(int64_t number)
{
    static const char *const names[PHASE_METHODS] = {
        [PHASE_IDLE] = "(idle)",     [PHASE_RUNTIME] = "(runtime)",
        [PHASE_DRIVER] = "(driver)", [PHASE_LOOP_HELP] = "(helping a loop)",
        [PHASE_BATCH] = "batch",
    };
    if (number < PHASE_METHODS)
        return names[number];
    const WhimMethod *method = registry_find(WHIM_TABLE_METHODS, (uint32_t)(number - PHASE_METHODS));
    return method->entry.name;
}

static size_t measurements_size(void)
{
    return sizeof(Measurements) + profile_phase_count() * sizeof(Timing);
}

Profile *profile_open(bool keeps_spans)
{
    Profile *profile = memory_zeroed_aligned(sizeof *profile, CACHE_LINE);
    profile->keeps_spans = keeps_spans;
    profile->measurements = memory_zeroed_aligned(measurements_size(), CACHE_LINE);
    profile->measurements->to_wall_clock = clock_to_wall_clock();
    profile->measurements->opened = profile->since = clock_now();
    return profile;
}

void profile_close(Profile *profile)
{
    if (!profile)
        return;
    free(profile->measurements);
    free(profile->spans);
    free(profile);
}

Measurements *profile_measurements(Profile *profile)
{
    return profile->measurements;
}

void profile_write(const Profile *profile, FILE *out)
{
    fwrite(profile->measurements, measurements_size(), 1, out);
    if (profile->spans)
        fwrite(profile->spans, sizeof(Span), profile->measurements->span_count, out);
}

static void keep_span(Profile *profile, Span span)
{
    Measurements *measurements = profile->measurements;
    if (!profile->keeps_spans)
        return;
    if (measurements->span_count == MOST_SPANS) {
        measurements->spans_dropped++;
        return;
    }
    profile->spans =
        memory_reserve(profile->spans, &profile->span_capacity, measurements->span_count + 1, sizeof span);
    profile->spans[measurements->span_count++] = span;
}

static Phase switch_phase(Profile *profile, Phase next)
{
    Nanoseconds now = clock_now();
    Span ended = {profile->phase, profile->since, now - profile->since};
    timing_merge(&profile->measurements->phases[ended.phase.number],
                 (Timing){0, ended.duration, ended.duration});
    /* The other two are the gaps in a trace. */
    if (ended.phase.number != PHASE_IDLE && ended.phase.number != PHASE_RUNTIME)
        keep_span(profile, ended);
    profile->phase = next;
    profile->since = now;
    return ended.phase;
}

Phase profile_begin_phase(Profile *profile, Phase phase)
{
    profile->measurements->phases[phase.number].count++;
    return switch_phase(profile, phase);
}

void profile_end_phase(Profile *profile, Phase outer)
{
    switch_phase(profile, outer);
}

void profile_measure_call(Profile *profile, const WhimMethod *method, void *self, const void *args)
{
    Phase outer =
        profile_begin_phase(profile, (Phase){PHASE_METHODS + method->entry.number, whim_index(self)});
    method->call(self, args);
    profile_end_phase(profile, outer);
}

void profile_message(Profile *profile, Reach reach, const Message *message)
{
    Traffic *traffic = &profile->measurements->sent[reach];
    traffic->messages++;
    traffic->bytes += message->envelope.args_size + message->envelope.data_size;
}

void profile_batch(Profile *profile, size_t requests, Nanoseconds launched)
{
    Nanoseconds duration = clock_now() - launched;
    BatchClass *class = &profile->measurements->batches[requests ? 64 - __builtin_clzll(requests) : 0];
    timing_merge(&class->timing, (Timing){1, duration, duration});
    class->requests += requests;
    keep_span(profile, (Span){{PHASE_BATCH, (int64_t)requests}, launched, duration});
}
