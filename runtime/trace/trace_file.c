#include "trace/trace_file.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <whimbrel/job.h>

struct TraceFile {
    FILE *file;
    uint64_t events, spans_dropped;
    Nanoseconds epoch; /* on the wall clock */
    char **names;      /* of the phases, as JSON strings */
    char track[64];    /* the fields that name the worker whose events are being written */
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
    trace->names = (char **)memory_zeroed(profile_phase_count(), sizeof *trace->names);
    for (size_t phase = 0; phase < profile_phase_count(); phase++) {
        json_t *name = json_string(profile_phase_name((int64_t)phase));
        trace->names[phase] = json_dumps(name, JSON_ENCODE_ANY);
        require(trace, trace->names[phase] != NULL);
        json_decref(name);
    }
    return trace;
}

/* Times are in microseconds, and never negative. */
#define TIME_FORMAT "%" PRId64 ".%03d"
#define TIME_VALUES(time) (int64_t)((time) / MICROSECOND), (int)((time) % MICROSECOND)

/* All but the names is numbers, and a JSON object for each event would take ten times as long. */
[[gnu::format(printf, 2, 3)]] static void write_event(TraceFile *trace, const char *fields, ...)
{
    require(trace, fputs(trace->events++ ? ",\n{" : "[\n{", trace->file) != EOF);
    va_list values;
    va_start(values, fields);
    int written = vfprintf(trace->file, fields, values);
    va_end(values);
    require(trace, written >= 0 && fputs(trace->track, trace->file) != EOF);
}

static void begin_track(TraceFile *trace, Place place)
{
    /* Viewers treat id 0 as the kernel's idle task, and expect a thread's id to be unique on the host. */
    snprintf(trace->track, sizeof trace->track, ",\"pid\":%d,\"tid\":%d}",
             place_number((Place){place.rank, 0}) + 1, place_number(place) + 1);
    if (place.worker == 0)
        write_event(trace, "\"ph\":\"M\",\"name\":\"process_name\",\"args\":{\"name\":\"rank %d\"}",
                    place.rank);
    write_event(trace, "\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{\"name\":\"worker %d\"}",
                place.worker);
}

/* Batches overlap each other and the methods, so each is a pair of asynchronous events. */
static void write_batch(TraceFile *trace, Span span)
{
    uint64_t id = trace->events;
    for (int end = 0; end < 2; end++)
        write_event(trace,
                    "\"ph\":\"%c\",\"name\":%s,\"cat\":\"batch\",\"ts\":" TIME_FORMAT
                    ",\"id2\":{\"local\":\"0x%" PRIx64 "\"},\"args\":{\"requests\":%" PRId64 "}",
                    end ? 'e' : 'b', trace->names[PHASE_BATCH], TIME_VALUES(span.start + end * span.duration),
                    id, span.phase.detail);
}

#define SPAN_FORMAT "\"ph\":\"X\",\"name\":%s,\"ts\":" TIME_FORMAT ",\"dur\":" TIME_FORMAT

static void write_phase(TraceFile *trace, Span span)
{
    const char *name = trace->names[span.phase.number];
    if (span.phase.number < PHASE_METHODS)
        write_event(trace, SPAN_FORMAT, name, TIME_VALUES(span.start), TIME_VALUES(span.duration));
    else
        write_event(trace, SPAN_FORMAT ",\"args\":{\"index\":%" PRId64 "}", name, TIME_VALUES(span.start),
                    TIME_VALUES(span.duration), span.phase.detail);
}

void trace_file_add(TraceFile *trace, Place from, const Measurements *measurements)
{
    if (trace->events == 0)
        trace->epoch = measurements->opened + measurements->to_wall_clock;
    begin_track(trace, from);
    const Span *spans = measurements_spans(measurements);
    for (uint64_t i = 0; i < measurements->span_count; i++) {
        Span span = spans[i];
        span.start += measurements->to_wall_clock - trace->epoch;
        /* Viewers drop what lies before zero, where a host whose clock is behind can put it. */
        if (span.start < 0)
            span.start = span.duration = 0;
        if (span.phase.number == PHASE_BATCH)
            write_batch(trace, span);
        else
            write_phase(trace, span);
    }
    trace->spans_dropped += measurements->spans_dropped;
}

void trace_file_close(TraceFile *trace)
{
    require(trace, fputs("\n]\n", trace->file) != EOF && fclose(trace->file) == 0);
    if (trace->spans_dropped)
        fprintf(stderr, "whimbrel: the trace lacks the last %" PRIu64 " spans of workers that had too many\n",
                trace->spans_dropped);
    for (size_t phase = 0; phase < profile_phase_count(); phase++)
        free(trace->names[phase]);
    free((void *)trace->names);
    free(trace);
}
