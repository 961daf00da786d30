#include "engine/foresight.h"

/* The host's spare particles are free until the next gather. */
static uint64_t *place_for_keys(const Engine *self)
{
    return (uint64_t *)self->scene.spare.bodies;
}

/* Other processes, and the rates of encounters, would need the drift before the gather. */
void engine_plan_foresight(Engine *self, bool assesses_all)
{
    const Scene *scene = &self->scene;
    bool was_one_drift = scene->opening_kick.active_rung == 0 && scene->drift != 0;
    self->foresight.status = engine_store(self, STORE_FORESEEN_STATUS, sizeof(Status));
    self->foresight.holds =
        assesses_all && was_one_drift && !has_peers(self) && scene->rungs.encounter_eta == 0;
}

void engine_foresee_stretch(Engine *self, const Scene *scene)
{
    if (!self->foresight.holds)
        return;
    Scene ahead = *scene;
    ahead.owes_kick = true;
    ahead.status = self->foresight.status;
    engine_run_on_stretch(self, KERNEL_open_step, &ahead);

    static_assert(sizeof(Motion) >= 2 * sizeof *ahead.keys + sizeof *ahead.order);
    size_t first = scene->stretch.particles.begin, count = scene->stretch.particles.end - first;
    uint64_t *keys = (uint64_t *)&scene->now.motions[first], *fine_keys = keys + count;
    ahead.order = (uint32_t *)(fine_keys + count) - first;
    ahead.keys = keys - first;
    engine_run_on_stretch(self, KERNEL_start_order, &ahead);
    ahead.keys = fine_keys - first;
    engine_run_on_stretch(self, KERNEL_use_fine_keys, &ahead);
    engine_copy_out(self, place_for_keys(self) + first, keys, count * sizeof *keys);
    engine_copy_out(self, place_for_keys(self) + scene->count + first, fine_keys, count * sizeof *keys);
}

static bool kicks_equal(const Kick *first, const Kick *second)
{
    bool equal = first->active_rung == second->active_rung;
    for (int rung = 0; rung < RUNG_COUNT; rung++)
        equal &= first->duration[rung] == second->duration[rung];
    return equal;
}

void engine_check_foresight(Engine *self, const EngineDrift *drift)
{
    const Scene *last = &self->scene;
    const SofteningRule *rule = &drift->conditions.softening;
    self->foresight.holds &= drift->ends_big_step && drift->duration == last->drift &&
                             kicks_equal(&drift->kick, &last->opening_kick) &&
                             rule->largest_base == last->softening.largest_base &&
                             rule->factor == last->softening.factor && rule->cap == last->softening.cap;
}

void engine_give_owed_drift(Engine *self, const Tour *, Scene *scene)
{
    if (!scene->foreseen_keys)
        return;
    Scene *owed = &self->foresight.owed;
    owed->now = scene->now;
    owed->stretch = scene->stretch;
    engine_run_on_stretch(self, KERNEL_open_step, owed);
}

/* These lead up to the gather, and know a position only by its keys. */
static bool can_precede_drift(Kernel kernel)
{
    switch (kernel) {
    case KERNEL_start_order:
    case KERNEL_start_order_by_id:
    case KERNEL_use_fine_keys:
    case KERNEL_use_keys:
    case KERNEL_settle_order:
    case KERNEL_mark_split:
    case KERNEL_start_fork:
    case KERNEL_gather_in_order:
        return true;
    default:
        return false;
    }
}

bool engine_foresight_serves(Engine *self, Kernel kernel)
{
    Scene *scene = &self->scene;
    Foresight *foresight = &self->foresight;
    bool serves = foresight->holds && kernel == KERNEL_open_step;
    foresight->holds = false;
    if (serves) {
        foresight->owed = *scene;
        foresight->owed.status = foresight->status;
        scene->foreseen_keys = place_for_keys(self);
        engine_copy(self, &scene->status->tally, &foresight->status->tally, sizeof(Tally));
    } else if (scene->foreseen_keys &&
               !(can_precede_drift(kernel) && cubes_equal(&foresight->owed.cube, &scene->cube))) {
        engine_make_tour(
            self, &(Tour){.reads = ALL_PARTS, .writes = BODIES | MOTIONS, .visit = engine_give_owed_drift});
        scene->foreseen_keys = nullptr;
    }
    return serves;
}
