/* Particles by key range: sampling them, moving them between processes, and handing them to the pieces. */
#include "engine/gas.h"

enum { PARTICLES_PER_LEAVER = 16 };

void engine_clear_accounts(Engine *self)
{
    if (!has_peers(self))
        return;
    self->scene.accounts = engine_store(self, STORE_ACCOUNTS, ACCOUNTS * sizeof(Account));
    self->backend->zero(self->backend, self->scene.accounts, ACCOUNTS * sizeof(Account));
}

static void send_outgoing(Engine *self)
{
    whim_contribute(self, WHIM_GATHER, self->outgoing.data, self->outgoing.size, self->done);
    whim_buffer_free(self->outgoing.data);
}

/* The driver sorts them all, which in a large job would cost more than the finer balance saves. */
static uint32_t samples_per_process(const Engine *self)
{
    enum { FEWEST = 64, MOST = 512, USUAL_TOTAL = 1 << 15 };
    return (uint32_t)GREATER(FEWEST, LESSER(USUAL_TOTAL / (self->peer_count + 1), MOST));
}

WHIM_METHOD(Engine, engine_sample, EngineSample)
{
    Scene *scene = &self->scene;
    self->done = args->done;
    self->follows_curve &= cubes_equal(&scene->cube, &args->cube);
    scene->cube = args->cube;
    scene->sorts_long_ties = false; /* they may have dissolved */
    /* An exchange would spoil a sort, and the last one's order spreads the samples well enough. */
    if (has_peers(self) && self->follows_curve) {
        self->is_sorted = self->has_forks = false;
        engine_run(self, KERNEL_start_order, scene->count);
    } else {
        engine_sort(self, 0);
    }

    scene->sample_count = LESSER(scene->count, samples_per_process(self));
    size_t size = scene->sample_count * sizeof(WorkSample);
    scene->samples = engine_store(self, STORE_SAMPLES, size);
    engine_run(self, KERNEL_sample_work, scene->sample_count);
    engine_clear_accounts(self);
    engine_download_then(self, scene->samples, size, send_outgoing);
}

WHIM_METHOD(Engine, engine_tell_accounts, EngineAccounts)
{
    self->done = args->done;
    if (has_peers(self))
        engine_download_then(self, self->scene.accounts, ACCOUNTS * sizeof(Account), send_outgoing);
    else
        whim_contribute(self, WHIM_GATHER, nullptr, 0, args->done);
}

WHIM_METHOD(Engine, engine_take_accounts, EngineAccounts)
{
    const Account *own = whim_data(args);
    for (int rank = 0; rank < whim_rank(); rank++)
        own += self->is_peer[rank] ? ACCOUNTS : 0;
    self->done = args->done;
    if (has_peers(self))
        engine_upload(self, self->scene.accounts, parcel_copy(own, ACCOUNTS * sizeof *own));
    engine_then(self, engine_report);
}

static void download_located(Engine *self)
{
    Scene *scene = &self->scene;
    scene->packs_by_order = self->departed > 0;
    for (uint32_t range = 0; range < scene->range_count; range++) {
        IndexRange found = self->located[range];
        uint32_t count = (int)range == self->kept_range ? 0 : found.end - found.begin;
        Parcel parcel = parcel_alloc(count * record_size(self));
        scene->transit_first = found.begin;
        engine_run(self, KERNEL_pack_particle, count);
        engine_copy(self, parcel.data, scene->transit, count * sizeof(Particle));
        engine_download_gas(self, parcel);
        parcels_add(&self->extracts, parcel);
    }
    engine_then(self, self->when_extracted);
}

/* Fills `extracts` with a parcel for each range. */
static void extract(Engine *self, const KeyRange *ranges, size_t count, int kept_range, Step next)
{
    size_t size = count * sizeof(IndexRange);
    self->kept_range = kept_range;
    self->when_extracted = next;
    self->located = whim_buffer_alloc(size);
    self->scene.located = engine_store(self, STORE_LOCATED, size);
    engine_set_ranges(self, ranges, count);
    engine_run(self, KERNEL_locate_range, (uint32_t)count);
    engine_copy(self, self->located, self->scene.located, size);
    engine_then(self, download_located);
}

static void end_extraction(Engine *self)
{
    parcels_free(&self->extracts);
    whim_buffer_free(self->located);
}

static void absorb_arrivals(Engine *self)
{
    Parcels arrivals = engine_take_mail(self, MAIL_PARTICLES);
    IndexRange kept = self->located[whim_rank()];
    if (!self->is_sorted) {
        self->departed_below = kept.begin;
        kept = (IndexRange){0, self->scene.count};
    }
    engine_absorb(self, kept, &arrivals);
    end_extraction(self);
    engine_report(self);
}

static void send_departures(Engine *self)
{
    for (int rank = 0; rank < whim_rank_count(); rank++)
        if (rank != whim_rank())
            engine_mail(self, rank, MAIL_PARTICLES, parcels_take(&self->extracts, (size_t)rank));
    engine_await_mail(self, MAIL_PARTICLES, absorb_arrivals);
}

static void extract_departures(Engine *self)
{
    extract(self, self->shares.data, (size_t)whim_rank_count(), whim_rank(), send_departures);
}

/* A few leavers are sorted by themselves. Many would take up too much memory until they are dropped. */
static void sort_leavers(Engine *self)
{
    Scene *scene = &self->scene;
    uint32_t count = scene->count, leavers = count > 0 ? self->backend->status->leavers : 0;
    if (leavers > count / PARTICLES_PER_LEAVER) {
        engine_sort(self, 0);
    } else {
        scene->count = self->departed = leavers;
        if (leavers > 0)
            engine_sort_by(self, KERNEL_use_keys, 0);
    }
    extract_departures(self);
    scene->count = count;
}

static void find_leavers(Engine *self, const KeyRange *kept)
{
    engine_set_ranges(self, kept, 1);
    engine_run(self, KERNEL_mark_leaver, self->scene.count);
    if (self->scene.count > 0)
        engine_select(self, &self->scene.status->leavers);
    engine_then(self, sort_leavers);
}

WHIM_METHOD(Engine, engine_exchange, EngineExchange)
{
    const Share *shares = whim_data(args);
    size_t count = (size_t)whim_rank_count();
    self->done = args->done;
    self->piece_count = shares[whim_rank()].piece_count;
    if (!has_peers(self)) {
        engine_report(self);
        return;
    }
    whim_buffer_free(self->shares.data);
    self->shares = parcel_alloc(count * sizeof(KeyRange));
    KeyRange *ranges = self->shares.data;
    for (size_t rank = 0; rank < count; rank++)
        ranges[rank] = shares[rank].range;
    if (self->is_sorted)
        extract_departures(self);
    else
        find_leavers(self, &ranges[whim_rank()]);
}

static void answer_pieces(Engine *self)
{
    const ParticleRequest *requests = whim_batch_requests(self->batch);
    for (size_t index = 0; index < whim_batch_count(self->batch); index++) {
        Parcel parcel = parcels_take(&self->extracts, index);
        whim_reply_buffer(requests[index].reply, parcel.data, parcel.size);
    }
    whim_batch_complete(self->batch, NULL, 0);
    end_extraction(self);
}

void engine_serve_particles(void *owner, WhimBatch *batch)
{
    Engine *self = owner;
    size_t count = whim_batch_count(batch);
    const ParticleRequest *requests = whim_batch_requests(batch);
    KeyRange *ranges = whim_buffer_alloc(count * sizeof *ranges);
    for (size_t index = 0; index < count; index++)
        ranges[index] = requests[index].range;
    self->batch = batch;
    self->is_publishing = false;
    engine_give_owed_kick(self);
    extract(self, ranges, count, -1, answer_pieces);
    whim_buffer_free(ranges);
}

WHIM_METHOD(Engine, engine_request_particles, ParticleRequest)
{
    if (!self->is_publishing)
        whim_batcher_expect(self->particle_requests, self->piece_count);
    self->is_publishing = true;
    whim_batcher_submit(self->particle_requests, args, (WhimCallback){0});
}
