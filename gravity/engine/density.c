/* Densities take two errands: one for the reaches, and one for the sums. */
#include "engine/analysis.h"
#include "engine/search.h"

static Parcel answer_with(Engine *self, Kernel kernel, int rank, Parcel probes, size_t floats_each)
{
    Search *search = &self->scene.search, at_home = *search;
    Parcel answers = engine_admit_visitors(self, rank, probes, floats_each * sizeof(float));
    engine_run(self, kernel, search->target_count);
    engine_copy(self, answers.data, search->findings, answers.size);
    *search = at_home;
    return answers;
}

static void report_range(Engine *self)
{
    self->report.tally.non_finite = self->backend->status->flags & FLAG_OUT_OF_RANGE;
    CLEAR_STATUS(self, flags);
    engine_report(self);
}

static void take_notes(Engine *self)
{
    Scene *scene = &self->scene;
    self->inquiry.notes = parcel_alloc(scene->count * sizeof(Note));
    scene->search.notes = engine_borrow(self, STORE_NOTES, self->inquiry.notes.size);
    engine_run(self, KERNEL_note_density, scene->count);
    engine_copy(self, self->inquiry.notes.data, scene->search.notes, self->inquiry.notes.size);
    engine_then(self, report_range);
}

static void sum_at_home(Engine *self)
{
    Search *search = &self->scene.search;
    search->findings = search->sums + search->first;
    engine_run(self, KERNEL_sum_density, search->target_count);
}

static Parcel sum_for_visitors(Engine *self, int rank, Parcel probes)
{
    return answer_with(self, KERNEL_sum_density, rank, probes, 1);
}

static void merge_sums(Engine *self, Parcel probes, Parcel answers)
{
    engine_merge_answers(self, KERNEL_merge_density, probes, answers);
}

static void find_sums(Engine *self)
{
    static const Errand errand = {.is_mutual = true,
                                  .work_at_home = sum_at_home,
                                  .answer = sum_for_visitors,
                                  .take_answers = merge_sums,
                                  .finish = take_notes};
    self->scene.search.sums = engine_borrow(self, STORE_SUMS, self->scene.count * sizeof(float));
    engine_run(self, KERNEL_spread_reach, self->cell_count);
    engine_run_errand(self, &errand);
}

static Kernel nearest_kernel(const Search *search)
{
    return search->neighbours <= FEW_NEIGHBOURS ? KERNEL_find_few_nearest : KERNEL_find_many_nearest;
}

/* The distances are kept only where others' may have to be merged in. */
static void find_nearest_at_home(Engine *self)
{
    Search *search = &self->scene.search;
    size_t size = (size_t)search->target_count * search->neighbours * sizeof(float);
    search->findings = has_peers(self) ? engine_store(self, STORE_DISTANCES, size) : NULL;
    engine_run(self, nearest_kernel(search), search->target_count);
}

static Parcel find_nearest_for_visitors(Engine *self, int rank, Parcel probes)
{
    return answer_with(self, nearest_kernel(&self->scene.search), rank, probes,
                       self->scene.search.neighbours);
}

static void merge_distances(Engine *self, Parcel probes, Parcel answers)
{
    engine_merge_answers(self, KERNEL_merge_nearest, probes, answers);
}

static void end_reaches(Engine *self)
{
    self->inquiry.when_reached(self);
}

void engine_find_reaches(Engine *self, Step next)
{
    static const Errand errand = {.finds_distances = true,
                                  .work_at_home = find_nearest_at_home,
                                  .answer = find_nearest_for_visitors,
                                  .take_answers = merge_distances,
                                  .finish = end_reaches};
    self->inquiry.when_reached = next;
    engine_run_errand(self, &errand);
}

static void find_reaches(Engine *self)
{
    self->scene.search.fixed_reach2 = UNBOUNDED;
    engine_run(self, KERNEL_set_reach, self->scene.count);
    engine_find_reaches(self, find_sums);
}

WHIM_METHOD(Engine, engine_densities, EngineDensities)
{
    self->done = args->done;
    self->scene.search = (Search){
        .neighbours = args->neighbours, .length_unit = args->length_unit, .density_unit = args->density_unit};
    engine_start_search(self, args->period, find_reaches);
}
