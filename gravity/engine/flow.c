/* How a command moves from step to step: the back end's completions, and mail between the engines. */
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

static Mailbox *mailbox(Engine *self, Mail kind)
{
    Mailbox *box = &self->mailboxes[kind];
    while (box->parcels.count < (size_t)whim_rank_count())
        parcels_add(&box->parcels, (Parcel){0});
    return box;
}

static void proceed_if_full(Engine *self, Mailbox *box)
{
    Step next = box->when_full;
    if (!next || box->arrived < whim_rank_count() - 1)
        return;
    box->when_full = NULL;
    box->arrived = 0;
    next(self);
}

typedef struct {
    Mail kind;
    int sender;
} Envelope;

WHIM_METHOD(Engine, engine_receive, Envelope)
{
    Mailbox *box = mailbox(self, args->kind);
    size_t size = whim_data_size(args);
    box->parcels.items[args->sender] = (Parcel){whim_take_data(args), size};
    box->arrived++;
    proceed_if_full(self, box);
}

void engine_mail(Engine *self, int rank, Mail kind, Parcel parcel)
{
    Traffic *traffic = &self->report.traffic;
    traffic->particles += kind == MAIL_PARTICLES ? parcel.size : 0;
    traffic->outlines += kind == MAIL_OUTLINES ? parcel.size : 0;
    traffic->trees += kind == MAIL_TREES ? parcel.size : 0;
    whim_send(whim_at(whim_self(self).collection, rank), engine_receive, &(Envelope){kind, whim_rank()},
              .buffer = parcel.data, .size = parcel.size);
}

void engine_await_mail(Engine *self, Mail kind, Step next)
{
    Mailbox *box = mailbox(self, kind);
    box->when_full = next;
    proceed_if_full(self, box);
}

Parcels engine_take_mail(Engine *self, Mail kind)
{
    Parcels parcels = mailbox(self, kind)->parcels;
    self->mailboxes[kind].parcels = (Parcels){0};
    return parcels;
}
