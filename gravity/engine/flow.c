/* How a command moves from step to step on the back end's completions, and how it ends. */
#include "engine/state.h"

#define KERNEL_PHASE(loop, function, phase) PHASE_##phase,

void engine_run(Engine *self, Kernel kernel, uint32_t count)
{
    static const Phase phases[KERNEL_COUNT] = {FOR_EACH_KERNEL(KERNEL_PHASE)};
    self->backend->begin_phase(self->backend, phases[kernel]);
    if (!self->spills || !engine_run_in_stretches(self, kernel))
        self->backend->run(self->backend, kernel, &self->scene, count);
}

WHIM_METHOD(Engine, engine_resume, WhimReply)
{
    self->backend->collect(self->backend, &self->report);
    parcels_free(&self->spent);
    self->next(self);
}

void engine_then(Engine *self, Step next)
{
    self->next = next;
    engine_copy(self, self->backend->status, self->scene.status, sizeof(Status));
    self->backend->notify(self->backend, whim_callback(whim_self(self), engine_resume, 0));
}

void engine_download_then(Engine *self, const void *from, size_t size, Step next)
{
    self->outgoing = parcel_alloc(size);
    engine_copy(self, self->outgoing.data, from, size);
    engine_then(self, next);
}

void engine_then_if(Engine *self, bool must_wait, Step next)
{
    if (must_wait)
        engine_then(self, next);
    else
        next(self);
}

WHIM_REDUCER(merge_reports, Report)
{
    tally_merge(&into->tally, &from->tally);
    interactions_add(&into->interactions, &from->interactions);
    traffic_add(&into->traffic, &from->traffic);
    into->allocations += from->allocations;
    into->summed_seconds += from->summed_seconds;
    into->requests += from->requests;
    into->launches += from->launches;
    into->work += from->work;
    into->busiest_work = GREATER(into->busiest_work, from->busiest_work);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        into->seconds[phase] = GREATER(into->seconds[phase], from->seconds[phase]);
}

void engine_report(Engine *self)
{
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        self->report.summed_seconds += self->report.seconds[phase];
    whim_contribute(self, &merge_reports, &self->report, 1, self->done);
    self->report = (Report){.tally = tally_empty()};
}
