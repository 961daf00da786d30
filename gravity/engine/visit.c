/* An errand across processes. They swap outlines; then probes and answers, in rounds, until no label of the
 * probes says that more will follow. No mail can come early, because its sender must first have had the reply
 * to the last. An empty parcel stands for none. */
#include "engine/search.h"

#include <string.h>

static void start_batch(Engine *self);
static void choose_probes(Engine *self);

static uint32_t own_targets(const Engine *self)
{
    return self->scene.search.listed ? self->inquiry.listed_count : self->scene.count;
}

static size_t probe_size(const Engine *self)
{
    return sizeof(Probe) + (self->inquiry.errand->carries_fluid ? sizeof(Fluid) : 0);
}

/* Bounds the memory that visitors take in a round, even where one outlier reaches all of another process. */
static uint32_t most_for_peer(const Engine *self)
{
    enum : uint32_t { PARTICLES_PER_PROBE = 4, MOST_PROBES = 1 << 20, MOST_FINDINGS = 1 << 23 };
    /* In a search of every substep, small rounds would be most of the time. */
    uint32_t least = self->inquiry.is_every_substep ? 1 << 14 : 1;
    uint32_t most = self->inquiry.errand->finds_distances
                        ? MOST_FINDINGS / GREATER(self->scene.search.neighbours, FEW_NEIGHBOURS)
                        : MOST_PROBES;
    return LESSER(self->scene.count / PARTICLES_PER_PROBE + least, most);
}

/* The margin lets each target of a small share visit many peers, and one target all of them. */
static uint32_t most_for_all_peers(const Engine *self)
{
    enum : uint32_t { FULL_PEERS = 8, MARGIN = 1 << 14 };
    uint32_t peers = (uint32_t)self->peer_count;
    return most_for_peer(self) * LESSER(peers, FULL_PEERS) + GREATER(peers, MARGIN);
}

/* Most targets visit nobody, so only their distances limit a batch. */
static uint32_t largest_batch(const Engine *self)
{
    return self->inquiry.errand->finds_distances ? most_for_peer(self) : own_targets(self);
}

Parcel engine_admit_visitors(Engine *self, int rank, Parcel probes, size_t answer_size)
{
    Search *search = &self->scene.search;
    Probe *visitors = engine_store(self, STORE_PROBES, probes.size);
    search->visitors = visitors;
    search->target_count = (uint32_t)(probes.size / probe_size(self));
    Parcel answers = engine_parcel_for(self, rank, search->target_count * answer_size);
    search->findings = engine_store(self, STORE_ANSWERS, answers.size);
    engine_upload(self, visitors, probes);
    return answers;
}

void engine_merge_answers(Engine *self, Kernel kernel, Parcel probes, Parcel answers)
{
    Search *search = &self->scene.search;
    float *uploaded = engine_store(self, STORE_ANSWERS, answers.size);
    search->answers = uploaded;
    search->probes = engine_store(self, STORE_PROBES, probes.size);
    engine_upload(self, uploaded, answers);
    engine_upload(self, search->probes, probes);
    engine_run(self, kernel, (uint32_t)(probes.size / probe_size(self)));
}

static void work_at_home(Engine *self)
{
    if (self->inquiry.errand->work_at_home)
        self->inquiry.errand->work_at_home(self);
}

static void end_batch(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    Parcels answers = engine_take_mail(self, MAIL_ANSWERS);
    for (size_t rank = 0; rank < answers.count; rank++)
        if (answers.items[rank].size > 0)
            inquiry->errand->take_answers(self, parcels_take(&inquiry->probes, rank),
                                          parcels_take(&answers, rank));
    parcels_free(&answers);
    parcels_free(&inquiry->probes);
    if (inquiry->has_more_rounds) {
        start_batch(self);
        return;
    }
    if (!inquiry->keeps_outlines)
        parcels_free(&inquiry->outlines);
    inquiry->errand->finish(self);
}

static void send_answers(Engine *self)
{
    for (int rank = 0; rank < whim_rank_count(); rank++)
        if (rank != whim_rank())
            engine_mail(self, rank, MAIL_ANSWERS, parcels_take(&self->inquiry.answers, (size_t)rank));
    parcels_free(&self->inquiry.answers);
    engine_await_mail(self, MAIL_ANSWERS, end_batch);
}

static void answer_visitors(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    Parcels visitors = engine_take_mail(self, MAIL_PROBES);
    bool has_visitors = false;
    for (size_t rank = 0; rank < visitors.count; rank++) {
        bool is_empty = visitors.items[rank].size == 0;
        has_visitors |= !is_empty;
        inquiry->has_more_rounds |= visitors.items[rank].label;
        parcels_add(&inquiry->answers,
                    is_empty ? parcel_alloc(0)
                             : inquiry->errand->answer(self, (int)rank, parcels_take(&visitors, rank)));
    }
    parcels_free(&visitors);
    engine_then_if(self, has_visitors, send_answers);
}

static void send_probes(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    inquiry->batch_first += self->scene.search.target_count;
    inquiry->has_more_rounds = inquiry->batch_first < own_targets(self);
    for (int rank = 0; rank < whim_rank_count(); rank++) {
        inquiry->probes.items[rank].label = inquiry->has_more_rounds;
        if (rank != whim_rank())
            engine_mail_copy(self, rank, MAIL_PROBES, inquiry->probes.items[rank]);
    }
    engine_await_mail(self, MAIL_PROBES, answer_visitors);
}

/* Takes the next `count` of the chosen targets. */
static Parcel pack_probes(Engine *self, int rank, uint32_t count)
{
    Search *search = &self->scene.search;
    if (count == 0)
        return (Parcel){};
    Parcel probes = engine_parcel_for(self, rank, count * probe_size(self));
    size_t most = LESSER(most_for_peer(self), own_targets(self)); /* so that the store seldom grows */
    search->probes = engine_store(self, STORE_PROBES, most * probe_size(self));
    engine_run(self, KERNEL_pack_probe, count);
    if (self->inquiry.errand->carries_fluid) {
        self->scene.gas.cargo = (Fluid *)(search->probes + count);
        engine_run(self, KERNEL_pack_fluid, count);
    }
    engine_copy(self, probes.data, search->probes, probes.size);
    search->chosen += count;
    return probes;
}

/* Of the batch's probes, over what a round may have. */
static double load_of(const Engine *self, const uint32_t *counts)
{
    double total = 0, largest = 0;
    for (int rank = 0; rank < whim_rank_count(); rank++) {
        total += counts[rank];
        largest = GREATER(largest, counts[rank]);
    }
    return GREATER(total / self->scene.search.chosen_capacity, largest / most_for_peer(self));
}

static void count_probes(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    Search *search = &self->scene.search;
    uint32_t *counts = self->outgoing.data;
    double load = load_of(self, counts);
    if (load > 1) {
        whim_buffer_free(counts);
        search->target_count = inquiry->batch_size = (uint32_t)GREATER(0.9 * search->target_count / load, 1);
        choose_probes(self);
        return;
    }
    if (load < 0.5)
        inquiry->batch_size = (uint32_t)LESSER(2 * (uint64_t)inquiry->batch_size, largest_batch(self));
    for (int rank = 0; rank < whim_rank_count(); rank++)
        parcels_add(&inquiry->probes, pack_probes(self, rank, counts[rank]));
    whim_buffer_free(counts);
    engine_then_if(self, load > 0, send_probes);
}

/* For all peers, with one wait. */
static void choose_probes(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    Search *search = &self->scene.search;
    const size_t ranks = (size_t)whim_rank_count(), size = ranks * sizeof(uint32_t);
    self->outgoing = parcel_alloc(size);
    if (search->target_count == 0) {
        memset(self->outgoing.data, 0, size);
        count_probes(self);
        return;
    }
    uint32_t *counts = engine_store(self, STORE_CHOSEN, size + search->chosen_capacity * sizeof(uint32_t));
    search->chosen = counts + ranks;
    self->backend->zero(self->backend, counts, size);
    CLEAR_STATUS(self, probes);
    for (size_t rank = inquiry->errand->is_one_way ? (size_t)whim_rank() : 0; rank < ranks; rank++) {
        search->chosen_for_peer = &counts[rank];
        if (engine_upload_outline(self, inquiry->outlines.items[rank]))
            engine_run(self, KERNEL_choose_probes, search->target_count);
    }
    engine_copy(self, self->outgoing.data, counts, size);
    engine_then(self, count_probes);
}

static void start_batch(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    Search *search = &self->scene.search;
    search->first = inquiry->batch_first;
    search->target_count = LESSER(inquiry->batch_size, own_targets(self) - search->first);
    if (inquiry->errand->finds_distances || search->first == 0)
        work_at_home(self);
    choose_probes(self);
}

static void start_rounds(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    if (inquiry->outlines.count == 0)
        inquiry->outlines = engine_take_mail(self, MAIL_BOXES);
    self->scene.search.chosen_capacity = most_for_all_peers(self);
    inquiry->batch_first = 0;
    inquiry->batch_size = largest_batch(self);
    start_batch(self);
}

void engine_run_errand(Engine *self, const Errand *errand)
{
    Search *search = &self->scene.search;
    self->inquiry.errand = errand;
    search->is_mutual = errand->is_mutual;
    if (!has_peers(self)) {
        search->target_count = own_targets(self);
        work_at_home(self);
        errand->finish(self);
    } else if (self->inquiry.outlines.count > 0) {
        start_rounds(self);
    } else {
        engine_swap_outlines(self, MAIL_BOXES, start_rounds);
    }
}
