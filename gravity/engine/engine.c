/* An engine's birth and death. */
#include "engine/state.h"
#include "io/memory.h"

#include <stdio.h>
#include <string.h>

static void engine_destroy(void *chare)
{
    Engine *self = chare;
    if (!self->backend)
        return;
    for (int name = 0; name < STORE_COUNT; name++)
        self->backend->release(self->backend, self->stores[name]);
    for (int kind = 0; kind < MAIL_KINDS; kind++)
        parcels_free(&self->mailboxes[kind].parcels);
    parcels_free(&self->spent);
    parcels_free(&self->joining);
    self->backend->destroy(self->backend);
    whim_buffer_free(self->mail_rooms);
    whim_buffer_free(self->shares.data);
    whim_batcher_destroy(self->force_requests);
    whim_batcher_destroy(self->particle_requests);
}

WHIM_CHARE(Engine, .destroy = engine_destroy, .restarts_zeroed = true);

static Backend *choose_backend(DeviceChoice device, const char **why_not)
{
    Backend *backend = device == DEVICE_CPU ? NULL : cuda_backend_create(why_not);
    return backend || device == DEVICE_GPU ? backend : cpu_backend_create(why_not);
}

static void furnish(Engine *self)
{
    backend_take_turns_if_asked(self->backend);
    self->report.tally = tally_empty();
    self->scene.status = engine_store(self, STORE_STATUS, sizeof(Status));
    engine_clear_status(self, 0, sizeof(Status));

    engine_clear_accounts(self);
    size_t size = (size_t)whim_rank_count() * sizeof *self->mail_rooms;
    self->mail_rooms = memset(whim_buffer_alloc(size), 0, size);

    power_form_compute(&self->power_form);
    self->scene.power_form = &self->power_form;

    /* Whole rounds only: a second launch would walk the top of the tree again. */
    self->force_requests = whim_batcher_create(
        self, &(WhimBatchRules){.request_size = sizeof(KeyRange), .launch = engine_serve_forces});
    self->particle_requests = whim_batcher_create(
        self, &(WhimBatchRules){.request_size = sizeof(ParticleRequest), .launch = engine_serve_particles});
}

WHIM_METHOD(Engine, engine_start, EngineStart)
{
    const char *why_not = NULL;
    self->tolerance = args->tolerance;
    self->scene.grade = grade_for(args->tolerance);
    self->backend = choose_backend(args->device, &why_not);
    EngineGreeting greeting = {.host_memory = host_memory(), .failed = !self->backend};
    (void)snprintf(greeting.text, sizeof greeting.text, "%s", self->backend ? self->backend->name : why_not);
    if (self->backend) {
        greeting.device_memory = self->backend->stream ? (double)self->backend->budget : 0;
        furnish(self);
    }
    whim_contribute(self, WHIM_GATHER, &greeting, sizeof greeting, args->done);
}
