/* The particle arrays: taking particles in, drifting them and sorting them. */
#include "engine/foresight.h"
#include "engine/gas.h"

#include <inttypes.h>

static size_t capacity_of(const Engine *self, StoreName name)
{
    return self->stores[name].size / sizeof(Particle);
}

/* The three arrays share a block, so that it can also hold as many Particles in transit. They stay in place
 * while the count is within its capacity. */
static Particles arrays_in(Engine *self, StoreName name, size_t count)
{
    Body *bodies = engine_store(self, name, GREATER(count, 1) * sizeof(Particle));
    Motion *motions = (Motion *)(bodies + capacity_of(self, name));
    return (Particles){bodies, motions, (Force *)(motions + capacity_of(self, name))};
}

/* Where the two start does not depend on the count. */
static void share_spilled_room(Engine *self)
{
    Scene *scene = &self->scene;
    const Store *room = &self->stores[STORE_SPARE_KEYS];
    if (room->size / 3 <= WHOLE_LINES(scene->count * sizeof *scene->order))
        engine_renew_store(self, STORE_SPARE_KEYS,
                           engine_spilled_room(self, GREATER(scene->count, self->planned_count)));
    scene->order = room->data;
    scene->spare_keys = (uint64_t *)((char *)room->data + room->size / 3 / 128 * 128);
}

void engine_point_at_stores(Engine *self)
{
    Scene *scene = &self->scene;
    size_t count = scene->count;
    scene->now = arrays_in(self, STORE_PARTICLES, count);
    scene->spare = arrays_in(self, STORE_SPARE_PARTICLES, count);
    scene->transit = (Particle *)scene->spare.bodies;
    scene->keys = engine_store(self, STORE_KEYS, count * sizeof(uint64_t));
    if (self->spills) {
        share_spilled_room(self);
    } else {
        scene->spare_keys = engine_store(self, STORE_SPARE_KEYS, count * sizeof(uint64_t));
        scene->order = engine_store(self, STORE_ORDER, count * sizeof(uint32_t));
    }
    scene->spare_order = engine_store(self, STORE_SPARE_ORDER, count * sizeof(uint32_t));
    scene->marks = (uint8_t *)scene->spare_keys;
    scene->allowances = (float *)scene->spare_order;
    scene->notes_rungs = false;
    engine_empty_room(self);
}

void engine_give_owed_kick(Engine *self)
{
    if (self->scene.owes_kick)
        engine_run(self, STEP_KERNEL(self, close_step), self->scene.count);
    self->scene.owes_kick = false;
}

void engine_find_encounter_rates(Engine *self)
{
    Scene *scene = &self->scene;
    if (scene->rungs.encounter_eta == 0)
        return;
    scene->encounter_rates = engine_store(self, STORE_ENCOUNTER_RATES, scene->count * sizeof(float));
    engine_run(self, KERNEL_find_encounter_rate, CELL_ROOM(scene));
}

/* Leaves the range's particles at the front of arrays for `count`, in any order. If the present arrays will
 * do, its last ones fill the gap before it. */
static void keep_range(Engine *self, IndexRange kept, size_t count)
{
    Particles from = self->scene.now, to = from;
    size_t length = kept.end - kept.begin;
    if (count <= capacity_of(self, STORE_PARTICLES)) {
        length = LESSER(length, kept.begin);
    } else {
        engine_plan_memory(self, has_peers(self) ? count + count / 16 : count);
        to = arrays_in(self, STORE_SPARE_PARTICLES, count);
        engine_swap_stores(self, STORE_PARTICLES, STORE_SPARE_PARTICLES);
    }
    self->backend->begin_phase(self->backend, PHASE_REMOTE);
    if (length > 0) {
        engine_copy(self, to.bodies, from.bodies + kept.end - length, length * sizeof(Body));
        engine_copy(self, to.motions, from.motions + kept.end - length, length * sizeof(Motion));
        engine_copy(self, to.forces, from.forces + kept.end - length, length * sizeof(Force));
    }
    engine_keep_gas(self, kept, length, count);
    self->scene.count = (uint32_t)count;
    engine_point_at_stores(self);
}

void engine_absorb(Engine *self, IndexRange kept, Parcels *parcels)
{
    Scene *scene = &self->scene;
    uint32_t filled = kept.end - kept.begin;
    size_t count = filled;
    for (size_t index = 0; index < parcels->count; index++)
        count += parcels->items[index].size / record_size(self);
    if (count > MOST_PARTICLES_PER_PROCESS)
        whim_abort("%zu particles in one process exceed the limit of %" PRIu64 "; use more processes", count,
                   MOST_PARTICLES_PER_PROCESS);

    if (filled != scene->count || filled != count) {
        keep_range(self, kept, count);
        for (size_t index = 0, arrived = 0; index < parcels->count; index++) {
            Parcel parcel = parcels_take(parcels, index);
            size_t records = parcel.size / record_size(self);
            engine_upload_gas(self, filled + arrived, parcel);
            parcel.size = records * sizeof(Particle);
            engine_upload(self, scene->transit + arrived, parcel);
            arrived += records;
        }
        scene->transit_first = filled;
        engine_run(self, KERNEL_unpack_particle, scene->count - filled);
        self->is_sorted = self->has_forks = false;
    }
    parcels_free(parcels);
}

/* A run that spills has the spare keys and the order in its room, and so must copy them. */
static void adopt_spare_keys(Engine *self, bool with_order)
{
    Scene *scene = &self->scene;
    if (self->spills) {
        engine_copy(self, self->stores[STORE_KEYS].data, scene->spare_keys,
                    scene->count * sizeof *scene->keys);
        engine_copy(self, scene->order, scene->spare_order,
                    with_order ? scene->count * sizeof *scene->order : 0);
    } else {
        engine_swap_stores(self, STORE_KEYS, STORE_SPARE_KEYS);
        if (with_order)
            engine_swap_stores(self, STORE_ORDER, STORE_SPARE_ORDER);
    }
    engine_point_at_stores(self);
}

/* Memory that holds no keys, marks or order. */
static void make_room_for_sort(Engine *self)
{
    engine_empty_room(self);
    if (self->spills)
        self->scene.room = engine_workspace(self);
}

void engine_select(Engine *self, uint32_t *count)
{
    make_room_for_sort(self);
    self->backend->select(self->backend, &self->scene, count);
    engine_empty_room(self);
}

void engine_sort_by(Engine *self, Kernel keys, uint32_t needless_bits)
{
    engine_run(self, keys, self->scene.count);
    make_room_for_sort(self);
    self->scene.unsorted_bits = self->backend->sort(self->backend, &self->scene, needless_bits);
    adopt_spare_keys(self, true);
}

/* Their keys have put them at the two ends of the order. */
static void drop_departed(Engine *self)
{
    Scene *scene = &self->scene;
    scene->keys += self->departed_below;
    scene->order += self->departed_below;
    scene->count -= self->departed;
    self->departed = self->departed_below = 0;
}

/* The sort must tell those that have left from the rest. */
static uint32_t bits_to_pass_over(const Engine *self, uint32_t needless_bits)
{
    if (self->departed == 0)
        return needless_bits;
    const KeyRange *share = (const KeyRange *)self->shares.data + whim_rank();
    return LESSER(needless_bits, (uint32_t)__builtin_ctzll(share->begin | share->end | KEY_END));
}

/* Returns false if there are no particles. */
static bool find_order(Engine *self, uint32_t needless_bits)
{
    self->is_sorted = self->follows_curve = true;
    self->has_forks = false;
    CLEAR_STATUS(self, flags);
    if (self->scene.count == 0)
        return false;
    if (self->scene.sorts_long_ties) {
        engine_sort_by(self, KERNEL_start_order_by_id, 0);
        engine_sort_by(self, KERNEL_use_fine_keys, 0);
        engine_sort_by(self, KERNEL_use_keys, 0);
    } else {
        engine_sort_by(self, KERNEL_start_order, bits_to_pass_over(self, needless_bits));
    }
    drop_departed(self);
    self->scene.ties_are_settled = self->backend->settles_ties;
    engine_gather_gas(self);
    return true;
}

void engine_sort_keys(Engine *self, uint32_t needless_bits)
{
    if (!find_order(self, needless_bits))
        return;
    engine_run(self, KERNEL_settle_order, self->scene.count);
    adopt_spare_keys(self, false);
    self->scene.awaits_gather = true;
}

void engine_sort(Engine *self, uint32_t needless_bits)
{
    if (!find_order(self, needless_bits))
        return;
    engine_run(self, KERNEL_gather_in_order, self->scene.count);
    engine_swap_stores(self, STORE_PARTICLES, STORE_SPARE_PARTICLES);
    adopt_spare_keys(self, false);
}

WHIM_METHOD(Engine, engine_add, EngineAdd)
{
    size_t size = whim_data_size(args);
    parcels_add(&self->joining, (Parcel){.data = whim_take_data(args), .size = size});
    whim_reply(args->done, NULL, 0);
}

static void report_bounds(Engine *self)
{
    self->report.tally = self->backend->status->tally;
    engine_report(self);
}

WHIM_METHOD(Engine, engine_drift, EngineDrift)
{
    self->done = args->done;
    engine_check_foresight(self, args);
    engine_adopt_gas_rule(self, args);
    self->scene.period = args->conditions.period;
    if (self->joining.count > 0) {
        engine_give_owed_kick(self);
        engine_absorb(self, (IndexRange){0, self->scene.count}, &self->joining);
        self->follows_curve = false;
    }
    self->scene.opening_kick = args->kick;
    self->scene.drift = args->duration;
    self->scene.wrap_limit = args->conditions.period * (0.5 + (args->ends_big_step ? 0 : PERIODIC_SLACK));
    self->scene.background = args->conditions.background;
    self->scene.softening = args->conditions.softening;
    self->scene.notes_rungs = !args->ends_big_step;
    self->is_sorted = false;
    engine_run(self, STEP_KERNEL(self, open_step), self->scene.count);
    self->scene.owes_kick = false;
    engine_then(self, report_bounds);
}
