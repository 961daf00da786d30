/* Getting a tree for an evaluation: a new one, or the last one refitted. Nothing here waits for the back end;
 * a tree that turns out unfit is replaced when the status next comes back. */
#include "engine/state.h"

/* A sort and new forks cost about as much as the forces on this share of the particles. */
enum { PARTICLES_PER_REBUILD = 10 };

static void find_forks(Engine *self)
{
    Scene *scene = &self->scene;
    scene->fork_capacity = GREATER(scene->fork_capacity, LIKELY_FORKS(scene->count));
    scene->forks = engine_store(self, STORE_FORKS, scene->fork_capacity * sizeof(Fork));
    scene->nodes = engine_store(self, STORE_NODES, CELL_ROOM(scene) * sizeof(Node));
    /* After a gap of one cell, siblings share a line of the GPU's cache. */
    scene->tree.cells = (Cell *)engine_store(self, STORE_CELLS, (1 + CELL_ROOM(scene)) * sizeof(Cell)) + 1;
    scene->tree.bodies = scene->now.bodies;
    scene->tree.root_count = scene->count > 0;
    self->has_forks = true;
    self->strain_borne = 0;
    CLEAR_STATUS_FROM(self, fork_count, deepest_fork);
    if (scene->count == 0)
        return;
    engine_run(self, KERNEL_mark_split, scene->count);
    engine_select(self, &scene->status->fork_count);
    engine_run(self, KERNEL_start_fork, scene->fork_capacity);
}

static void summarise(Engine *self)
{
    Scene *scene = &self->scene;
    scene->is_refitted = !self->is_sorted;
    engine_empty_room(self);
    scene->tree.moments = engine_borrow(self, STORE_MOMENTS, CELL_ROOM(scene) * MOMENTS_SIZE(scene->grade));
    if (scene->grade == GRADE_PRECISE)
        scene->remainders = engine_borrow(self, STORE_REMAINDERS, scene->count * sizeof(Force));
    CLEAR_STATUS(self, strain);
    self->backend->begin_phase(self->backend, PHASE_MOMENTS);
    if (self->spills)
        engine_summarise_in_stretches(self);
    else
        self->backend->summarise(self->backend, scene);
}

void engine_prepare_tree(Engine *self, bool anew)
{
    anew |= !self->has_forks || self->strain_borne > self->scene.count / PARTICLES_PER_REBUILD;
    if (!anew || self->is_sorted)
        engine_run(self, KERNEL_set_allowance, self->scene.count);
    else if (self->spills)
        engine_sort_keys(self, self->needless_bits);
    else
        engine_sort(self, self->needless_bits); /* which sets the allowances on its way */
    self->scene.notes_rungs = false;
    if (!self->has_forks)
        find_forks(self);
    summarise(self);
}

/* The next tree will be much like this one, so its sort can stop a little below the deepest fork. */
static uint32_t needless_bits(uint32_t deepest_fork)
{
    const uint32_t digit = 8, key_bits = 3 * KEY_AXIS_BITS;
    uint32_t needed = (deepest_fork + digit) / digit * digit;
    return needed < key_bits ? key_bits - needed : 0;
}

bool engine_confirm_tree(Engine *self)
{
    Scene *scene = &self->scene;
    const Status *status = self->backend->status;
    if (tree_is_fit(scene, status)) {
        self->cell_count = scene->count > 0 ? 2 * status->fork_count + 1 : 0;
        self->needless_bits = needless_bits(status->deepest_fork);
        self->strain_borne += status->strain;
        return true;
    }
    if (status->flags & FLAG_LONG_TIES) {
        scene->sorts_long_ties = scene->unsorted_bits == 0;
        self->needless_bits = 0;
        self->is_sorted = false;
    } else if (status->fork_count > scene->fork_capacity) {
        scene->fork_capacity = status->fork_count + status->fork_count / 16;
    }
    self->has_forks = false;
    engine_prepare_tree(self, true);
    return false;
}
