#include "job/report.h"

#include "collective/quiescence.h"
#include "gpu/device.h"
#include "trace/statistics.h"
#include "trace/trace_file.h"

/* Each is NULL unless asked for. */
static Statistics *statistics;
static TraceFile *trace;

void report_open(const Options *options)
{
    trace = options->trace_path ? trace_file_open(options->trace_path) : NULL;
    statistics = options->statistics ? statistics_open() : NULL;
}

static void answer(Worker *worker, FILE *out)
{
    Measurements *measurements = profile_measurements(worker->profile);
    measurements->messages_allocated = worker->pool.allocations;
    WhimDevice *device = worker->index == 0 ? device_if_open() : NULL;
    if (device) {
        measurements->device_pool = whim_device_pool_statistics(device);
        measurements->pinned_pool = whim_pinned_pool_statistics(device);
    }
    profile_write(worker->profile, out);
}

static void collect(Place from, const void *measurements, size_t)
{
    if (statistics)
        statistics_add(statistics, from, measurements);
    if (trace)
        trace_file_add(trace, from, measurements);
}

static void finish(Worker *worker)
{
    if (statistics)
        statistics_print_and_close(statistics);
    if (trace)
        trace_file_close(trace);
    quiescence_stop_workers(worker);
}

const Survey report_survey = {answer, collect, finish};

void report_gather(Worker *worker)
{
    survey_start(worker, SURVEY_PROFILE);
}
