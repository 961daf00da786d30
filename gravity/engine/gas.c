/* The gas's part of an evaluation: densities, then forces, for the active gas particles (doc/gas.md). It
 * comes before gravity, in the same queue, so the two never touch a particle at once. */
#include "engine/gas.h"
#include "engine/search.h"

#include <string.h>

static void set_targets(Engine *self, const uint32_t *list, uint32_t count)
{
    Search *search = &self->scene.search;
    search->listed = list;
    search->first = 0;
    search->target_count = self->inquiry.listed_count = count;
    search->count_on_back_end = nullptr;
}

static void target_all_active(Engine *self)
{
    set_targets(self, self->scene.order, self->gas_work.target_count);
}

static void run_on_targets(Engine *self, Kernel kernel)
{
    engine_run(self, kernel, self->scene.search.target_count);
}

static Parcel sum_for_visitors(Engine *self, Kernel kernel, int rank, Parcel probes)
{
    Search at_home = self->scene.search;
    Sums *own_sums = self->scene.gas.sums;
    Parcel answers = engine_admit_visitors(self, rank, probes, sizeof(Sums));
    self->scene.gas.sums = (Sums *)self->scene.search.findings;
    run_on_targets(self, kernel);
    engine_copy(self, answers.data, self->scene.gas.sums, answers.size);
    self->scene.gas.sums = own_sums;
    self->scene.search = at_home;
    return answers;
}

static void finish(Engine *self)
{
    target_all_active(self);
    run_on_targets(self, KERNEL_settle_forces);
    self->scene.room = self->gas_work.room;
    /* The first, rough evaluation has no last densities to correct the gradients with. */
    self->gas_work.is_done = self->scene.tolerance > 0;
    self->gas_work.next(self);
}

static void push_at_home(Engine *self)
{
    run_on_targets(self, KERNEL_sum_gas_forces);
}

static Parcel push_visitors(Engine *self, int rank, Parcel probes)
{
    return sum_for_visitors(self, KERNEL_sum_gas_forces, rank, probes);
}

static void merge_forces(Engine *self, Parcel probes, Parcel answers)
{
    engine_merge_answers(self, KERNEL_merge_gas_forces, probes, answers);
}

static void find_forces(Engine *self)
{
    static const Errand errand = {.is_mutual = true,
                                  .carries_fluid = true,
                                  .work_at_home = push_at_home,
                                  .answer = push_visitors,
                                  .take_answers = merge_forces,
                                  .finish = finish};
    target_all_active(self);
    run_on_targets(self, KERNEL_settle_density);
    engine_run(self, KERNEL_spread_reach, self->cell_count);
    engine_run_errand(self, &errand);
}

static void weigh_at_home(Engine *self)
{
    run_on_targets(self, KERNEL_sum_gas_density);
}

static Parcel weigh_visitors(Engine *self, int rank, Parcel probes)
{
    return sum_for_visitors(self, KERNEL_sum_gas_density, rank, probes);
}

static void merge_densities(Engine *self, Parcel probes, Parcel answers)
{
    engine_merge_answers(self, KERNEL_merge_gas_density, probes, answers);
}

static void weigh_unsettled(Engine *self)
{
    static const Errand errand = {.carries_fluid = true,
                                  .work_at_home = weigh_at_home,
                                  .answer = weigh_visitors,
                                  .take_answers = merge_densities,
                                  .finish = find_forces};
    self->inquiry.keeps_outlines = false; /* the forces need the new reaches in them */
    engine_run_errand(self, &errand);
}

static void search_for_unsettled(Engine *self)
{
    if (has_peers(self)) {
        set_targets(self, self->scene.gas.unsettled, self->backend->status->unsettled_gas);
    } else { /* without waiting for their count */
        set_targets(self, self->scene.gas.unsettled, self->gas_work.target_count);
        self->scene.search.count_on_back_end = &self->scene.status->unsettled_gas;
    }
    engine_find_reaches(self, weigh_unsettled);
}

/* What was found at home is final only where it reaches no other process. */
static void unsettle_borders(Engine *self)
{
    Inquiry *inquiry = &self->inquiry;
    inquiry->outlines = engine_take_mail(self, MAIL_BORDERS);
    inquiry->keeps_outlines = true;
    for (size_t rank = 0; rank < inquiry->outlines.count; rank++)
        if (engine_upload_outline(self, inquiry->outlines.items[rank]))
            run_on_targets(self, KERNEL_unsettle_near_outline);
    engine_then(self, search_for_unsettled);
}

/* The spare Gas is free from one sort to the next, like the room. */
static void borrow_arrays(Engine *self)
{
    Scene *scene = &self->scene;
    const Store *spare = &self->stores[STORE_SPARE_GAS];
    const size_t count = scene->count;
    self->gas_work.room = scene->room;
    scene->gas.sites = engine_borrow(self, STORE_SITES, count * sizeof(Body));
    scene->gas.fluids = engine_borrow(self, STORE_FLUIDS, count * sizeof(Fluid));
    scene->room = (Room){spare->data, spare->size};
    scene->gas.sums = engine_borrow(self, STORE_SUMS, count * sizeof(Sums));
    scene->gas.unsettled = engine_borrow(self, STORE_UNSETTLED, count * sizeof(uint32_t));
    scene->search.reaches2 = engine_borrow(self, STORE_REACHES, count * sizeof(float));
    scene->search.boxes = engine_borrow(self, STORE_BOXES, self->cell_count * sizeof(Box));
    scene->search.bodies = scene->gas.sites;
}

static void measure(Engine *self)
{
    Scene *scene = &self->scene;
    scene->search = (Search){.neighbours = scene->gas.rule.neighbours};
    memcpy(scene->search.period, scene->gas.rule.period, sizeof scene->search.period);
    self->inquiry.is_every_substep = true;
    borrow_arrays(self);
    engine_run(self, KERNEL_predict_gas, scene->count);
    engine_run(self, KERNEL_fill_gas_box, self->cell_count);
    if (self->backend->status->other_families) {
        engine_run(self, KERNEL_spread_reach, self->cell_count);
        engine_run(self, KERNEL_hide_gasless_box, self->cell_count);
    }
    target_all_active(self);
    run_on_targets(self, KERNEL_measure_gas);
    if (has_peers(self))
        engine_swap_outlines(self, MAIL_BORDERS, unsettle_borders);
    else
        search_for_unsettled(self);
}

static void list_targets(Engine *self);

static void confirm_targets(Engine *self)
{
    if (!engine_confirm_tree(self)) {
        list_targets(self);
        return;
    }
    CLEAR_STATUS(self, strain); /* gravity confirms the tree again, and must not count it twice */
    self->gas_work.target_count = self->backend->status->active_gas;
    measure(self);
}

static void list_targets(Engine *self)
{
    CLEAR_STATUS_FROM(self, active_gas, unsettled_gas);
    if (self->scene.count > 0) {
        engine_run(self, KERNEL_mark_gas_target, self->scene.count);
        self->backend->select(self->backend, &self->scene, &self->scene.status->active_gas);
    }
    engine_then(self, confirm_targets);
}

void engine_find_gas_rates(Engine *self, Step next)
{
    self->gas_work.next = next;
    if (has_gas(self) && !self->gas_work.is_done)
        list_targets(self);
    else
        next(self);
}
