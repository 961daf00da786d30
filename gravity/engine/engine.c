/* An engine's birth and death. */
#include "engine/state.h"
#include "io/memory.h"

#include <stdio.h>
#include <stdlib.h>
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
    free(self->is_peer);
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

    const int rank_count = whim_rank_count();
    self->peer_count = rank_count - 1;
    self->is_peer = allocate((size_t)rank_count, sizeof *self->is_peer);
    for (int rank = 0; rank < rank_count; rank++)
        self->is_peer[rank] = rank != whim_rank();
    engine_clear_accounts(self);
    size_t size = (size_t)rank_count * sizeof *self->mail_rooms;
    self->mail_rooms = memset(whim_buffer_alloc(size), 0, size);

    power_form_compute(&self->power_form);
    self->scene.power_form = &self->power_form;

    /* Whole rounds only: a second launch would walk the top of the tree again. */
    self->force_requests = whim_batcher_create(
        self, &(WhimBatchRules){.request_size = sizeof(KeyRange), .launch = engine_serve_forces});
    self->particle_requests = whim_batcher_create(
        self, &(WhimBatchRules){.request_size = sizeof(ParticleRequest), .launch = engine_serve_particles});
}

/* So that tests without a GPU can delegate. 0 if they do not. */
static int imagined_cards(void)
{
    const char *count = getenv("WHIMGRAV_CPU_CARDS");
    return count ? (int)strtol(count, nullptr, 10) : 0;
}

static int choose_delegate(const EngineStart *start)
{
    if (start->most_sharers < 2)
        return whim_rank();
    if (start->device == DEVICE_CPU) {
        int cards = imagined_cards();
        return cards > 0 ? whim_rank() % cards : whim_rank();
    }
    WhimCardSharers sharers = whim_card_sharers();
    if (sharers.count > start->most_sharers)
        return whim_rank();
    if (sharers.first_rank == whim_rank())
        whim_claim_card();
    return sharers.first_rank;
}

WHIM_METHOD(Engine, engine_start, EngineStart)
{
    const char *why_not = NULL;
    int delegate = choose_delegate(args);
    self->tolerance = args->tolerance;
    self->scene.grade = grade_for(args->tolerance);
    self->backend = choose_backend(delegate == whim_rank() ? args->device : DEVICE_CPU, &why_not);
    EngineGreeting greeting = {.host_memory = host_memory(), .delegate = delegate, .failed = !self->backend};
    (void)snprintf(greeting.text, sizeof greeting.text, "%s", self->backend ? self->backend->name : why_not);
    if (self->backend) {
        greeting.device_memory = self->backend->stream ? (double)self->backend->budget : 0;
        greeting.has_card = self->backend->stream || imagined_cards() > 0;
        furnish(self);
    }
    whim_contribute(self, WHIM_GATHER, &greeting, sizeof greeting, args->done);
}

WHIM_METHOD(Engine, engine_delegate, EngineDelegate)
{
    const int *delegates = whim_data(args);
    self->peer_count = 0;
    for (int rank = 0; rank < whim_rank_count(); rank++) {
        self->is_peer[rank] &= delegates[rank] == rank && delegates[whim_rank()] == whim_rank();
        self->peer_count += self->is_peer[rank];
    }
    if (!has_peers(self))
        self->scene.accounts = nullptr;
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, args->done);
}
