/* An errand across processes. They swap outlines; then, for each batch, probes and answers. No mail can come
 * early, because its sender must first have had the reply to the last. An empty parcel stands for none. */
#include "engine/search.h"
#include "kernel/outline.h"

/* Batches bound the memory that visitors take, even where one outlier reaches all of another process. */
enum { LEAST_BATCHES = 4, LARGEST_BATCH = 1 << 20, MOST_FINDINGS = 1 << 23 };
/* In a search of every substep, the rounds of small batches would be most of the time. */
enum { LEAST_FREQUENT_BATCH = 1 << 14 };

static void start_batch(Engine *self);
static void choose_for_next_peer(Engine *self);

static uint32_t own_targets(const Engine *self)
{
    return self->scene.search.listed ? self->inquiry.listed_count : self->scene.count;
}

static size_t probe_size(const Engine *self)
{
    return sizeof(Probe) + (self->inquiry.errand->carries_fluid ? sizeof(Fluid) : 0);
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

bool engine_upload_outline(Engine *self, Parcel outline)
{
    if (outline.size == 0)
        return false;
    self->scene.search.outline = engine_store(self, STORE_OUTLINE, outline.size);
    engine_copy(self, self->scene.search.outline, outline.data, outline.size);
    return true;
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
    inquiry->batch_first += inquiry->batch_size;
    start_batch(self);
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
    for (size_t rank = 0; rank < visitors.count; rank++)
        parcels_add(&inquiry->answers,
                    visitors.items[rank].size > 0
                        ? inquiry->errand->answer(self, (int)rank, parcels_take(&visitors, rank))
                        : parcel_alloc(0));
    parcels_free(&visitors);
    engine_then(self, send_answers);
}

static void send_probes(Engine *self)
{
    for (int rank = 0; rank < whim_rank_count(); rank++)
        if (rank != whim_rank())
            engine_mail_copy(self, rank, MAIL_PROBES, self->inquiry.probes.items[rank]);
    engine_await_mail(self, MAIL_PROBES, answer_visitors);
}

static void download_probes(Engine *self)
{
    uint32_t count = self->backend->status->written_bodies;
    Parcel probes = engine_parcel_for(self, (int)self->inquiry.probes.count, count * probe_size(self));
    if (self->inquiry.errand->carries_fluid)
        engine_run(self, KERNEL_pack_fluid, count);
    engine_copy(self, probes.data, self->scene.search.probes, probes.size);
    parcels_add(&self->inquiry.probes, probes);
    choose_for_next_peer(self);
}

static void choose_for_next_peer(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    Search *search = &self->scene.search;
    while (inquiry->probes.count < inquiry->outlines.count) {
        Parcel outline = inquiry->outlines.items[inquiry->probes.count];
        bool is_passed_over = inquiry->errand->is_one_way && inquiry->probes.count < (size_t)whim_rank();
        if (is_passed_over || search->target_count == 0 || !engine_upload_outline(self, outline)) {
            parcels_add(&inquiry->probes, (Parcel){0});
            continue;
        }
        search->probes = engine_store(self, STORE_PROBES, search->target_count * probe_size(self));
        CLEAR_STATUS(self, written_bodies);
        engine_run(self, KERNEL_choose_probes, search->target_count);
        engine_then(self, download_probes);
        return;
    }
    engine_then(self, send_probes);
}

static void start_batch(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    Search *search = &self->scene.search;
    if (inquiry->batch_first >= inquiry->most_particles) {
        if (!inquiry->keeps_outlines)
            parcels_free(&inquiry->outlines);
        inquiry->errand->finish(self);
        return;
    }
    search->first = LESSER(inquiry->batch_first, own_targets(self));
    search->target_count = LESSER(inquiry->batch_size, own_targets(self) - search->first);
    work_at_home(self);
    choose_for_next_peer(self);
}

static void plan_batches(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    Parcels arrived = engine_take_mail(self, MAIL_BOXES);
    inquiry->most_particles = GREATER(own_targets(self), 1);
    for (size_t rank = 0; rank < arrived.count; rank++)
        inquiry->most_particles = GREATER(inquiry->most_particles, arrived.items[rank].label);
    if (inquiry->outlines.count > 0)
        parcels_free(&arrived);
    else
        inquiry->outlines = arrived;
    inquiry->batch_first = 0;
    uint32_t least = inquiry->is_every_substep ? LEAST_FREQUENT_BATCH : 1;
    uint32_t most = inquiry->errand->finds_distances
                        ? MOST_FINDINGS / GREATER(self->scene.search.neighbours, FEW_NEIGHBOURS)
                        : LARGEST_BATCH;
    inquiry->batch_size = LESSER(inquiry->most_particles / LEAST_BATCHES + least, most);
    start_batch(self);
}

/* Its label says how many targets the process has. */
static void send_outline(Engine *self)
{
    self->outgoing.label = own_targets(self);
    for (int rank = 0; rank < whim_rank_count(); rank++)
        if (rank != whim_rank())
            engine_mail_copy(self, rank, self->inquiry.outline_mail, self->outgoing);
    whim_buffer_free(self->outgoing.data);
    engine_await_mail(self, self->inquiry.outline_mail, self->inquiry.when_outlined);
}

static void download_outline(Engine *self)
{
    size_t boxes = self->scene.tree.root_count + self->backend->status->written_cells;
    self->outgoing = parcel_alloc(boxes * sizeof(Box));
    engine_copy(self, self->outgoing.data, self->scene.search.outline, self->outgoing.size);
    engine_then(self, send_outline);
}

void engine_swap_outlines(Engine *self, Mail kind, Step next)
{
    Search *search = &self->scene.search;
    self->inquiry.outline_mail = kind;
    self->inquiry.when_outlined = next;
    if (self->inquiry.outlines.count > 0) { /* they were kept, so only the labels are news */
        self->outgoing = parcel_alloc(0);
        send_outline(self);
        return;
    }
    search->outline = engine_store(self, STORE_OUTLINE, LESSER(self->cell_count, MOST_REGIONS) * sizeof(Box));
    CLEAR_STATUS(self, written_cells);
    engine_run(self, KERNEL_open_box_for_outline, self->cell_count);
    engine_run(self, KERNEL_copy_box_to_outline, self->cell_count);
    engine_then(self, download_outline);
}

void engine_run_errand(Engine *self, const Errand *errand)
{
    Search *search = &self->scene.search;
    self->inquiry.errand = errand;
    search->is_mutual = errand->is_mutual;
    if (whim_rank_count() == 1) {
        search->target_count = own_targets(self);
        work_at_home(self);
        errand->finish(self);
        return;
    }
    engine_swap_outlines(self, MAIL_BOXES, plan_batches);
}
