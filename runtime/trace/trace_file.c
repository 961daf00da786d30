#include "trace/trace_file.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <whimbrel/job.h>

struct TraceFile {
    FILE *file;
    uint64_t events, spans_dropped;
    Nanoseconds epoch; /* on the wall clock */
    char path[];
};

static void require(const TraceFile *trace, bool written)
{
    if (!written)
        whim_abort("cannot write the trace %s: %s", trace->path, strerror(errno));
}

TraceFile *trace_file_open(const char *path)
{
    size_t path_size = strlen(path) + 1;
    TraceFile *trace = memory_zeroed(1, sizeof *trace + path_size);
    memcpy(trace->path, path, path_size);
    trace->file = fopen(path, "we");
    require(trace, trace->file != NULL);
    return trace;
}

/* Takes over the event. The array is streamed, because as one document it could take gigabytes. */
static void write_event(TraceFile *trace, Place place, json_t *event)
{
    /* Viewers treat id 0 as the kernel's idle task, and expect a thread's id to be unique on the host. */
    require(trace,
            json_object_set_new(event, "pid", json_integer(place_number((Place){place.rank, 0}) + 1)) == 0);
    require(trace, json_object_set_new(event, "tid", json_integer(place_number(place) + 1)) == 0);
    require(trace, fputs(trace->events++ ? ",\n" : "[\n", trace->file) != EOF);
    require(trace, json_dumpf(event, trace->file, JSON_COMPACT | JSON_REAL_PRECISION(15)) == 0);
    json_decref(event);
}

static void name_track(TraceFile *trace, Place place, const char *track, json_t *name)
{
    write_event(trace, place, json_pack("{ss ss s{so}}", "ph", "M", "name", track, "args", "name", name));
}

static double microseconds(Nanoseconds time)
{
    return (double)time / MICROSECOND;
}

/* Batches overlap each other and the methods, so each is a pair of asynchronous events. */
static void write_batch(TraceFile *trace, Place place, Span span)
{
    json_int_t id = (json_int_t)trace->events;
    for (int end = 0; end < 2; end++)
        write_event(trace, place,
                    json_pack("{ss ss ss sf s{so} s{sI}}", "ph", end ? "e" : "b", "name",
                              profile_phase_name(PHASE_BATCH), "cat", "batch", "ts",
                              microseconds(span.start + end * span.duration), "id2", "local",
                              json_sprintf("0x%llx", id), "args", "requests", (json_int_t)span.phase.detail));
}

static void write_phase(TraceFile *trace, Place place, Span span)
{
    json_t *event = json_pack("{ss ss sf sf}", "ph", "X", "name", profile_phase_name(span.phase.number), "ts",
                              microseconds(span.start), "dur", microseconds(span.duration));
    if (span.phase.number >= PHASE_METHODS)
        require(trace, json_object_set_new(event, "args",
                                           json_pack("{sI}", "index", (json_int_t)span.phase.detail)) == 0);
    write_event(trace, place, event);
}

void trace_file_add(TraceFile *trace, Place from, const Measurements *measurements)
{
    if (trace->events == 0)
        trace->epoch = measurements->opened + measurements->to_wall_clock;
    if (from.worker == 0)
        name_track(trace, from, "process_name", json_sprintf("rank %d", from.rank));
    name_track(trace, from, "thread_name", json_sprintf("worker %d", from.worker));

    const Span *spans = measurements_spans(measurements);
    for (uint64_t i = 0; i < measurements->span_count; i++) {
        Span span = spans[i];
        span.start += measurements->to_wall_clock - trace->epoch;
        /* Viewers drop what lies before zero, where a host whose clock is behind can put it. */
        if (span.start < 0)
            span.start = span.duration = 0;
        if (span.phase.number == PHASE_BATCH)
            write_batch(trace, from, span);
        else
            write_phase(trace, from, span);
    }
    trace->spans_dropped += measurements->spans_dropped;
}

void trace_file_close(TraceFile *trace)
{
    require(trace, fputs("\n]\n", trace->file) != EOF && fclose(trace->file) == 0);
    if (trace->spans_dropped)
        fprintf(stderr, "whimbrel: the trace lacks the last %" PRIu64 " spans of workers that had too many\n",
                trace->spans_dropped);
    free(trace);
}
