/* Which stores the device holds. If a run would exceed the budget, it spills: the particles live in the
 * host's memory, and the other stores claim the device in order of need. Kernels can address either memory,
 * so a store's place changes only times. */
#include "engine/gas.h"

/* A stretch needs at least its margins, and a longer one than this allows would be no faster. */
constexpr size_t LEAST_WORKSPACE = 9 << 19;
constexpr size_t MOST_WORKSPACE = (size_t)2 << 30;

static const StoreName by_need[] = {STORE_WORKSPACE,  STORE_FORKS,  STORE_CELLS,
                                    STORE_SPARE_KEYS, STORE_NODES,  STORE_SPARE_ORDER,
                                    STORE_OPENINGS,   STORE_FOREST, STORE_KEYS};

static size_t likely_cells(const Scene *scene, size_t count)
{
    return 2 * GREATER(scene->fork_capacity, LIKELY_FORKS(count)) + 2;
}

static size_t likely_moments(const Scene *scene, size_t count)
{
    return WHOLE_LINES(likely_cells(scene, count) * MOMENTS_SIZE(scene->grade));
}

/* The share of a tree that is copied from images and other processes. */
static size_t likely_copies(const Engine *self, size_t count)
{
    return self->scene.period > 0 ? count + count / 3 : (has_peers(self) ? count / 4 : 0);
}

static size_t least_workspace(const Engine *self)
{
    return GREATER(LESSER(self->backend->budget / 12, MOST_WORKSPACE), LEAST_WORKSPACE);
}

size_t engine_spilled_room(const Engine *self, size_t count)
{
    size_t for_sort = 3 * (WHOLE_LINES(count * sizeof(uint32_t)) + 128);
    return GREATER(for_sort, has_gas(self) ? 0 : likely_moments(&self->scene, count));
}

static size_t likely_size(const Engine *self, StoreName name, size_t count)
{
    const Scene *scene = &self->scene;
    const size_t cells = likely_cells(scene, count);
    switch (name) {
    case STORE_WORKSPACE:
        return least_workspace(self);
    case STORE_FORKS:
        return cells / 2 * sizeof(Fork);
    case STORE_CELLS:
        return cells * sizeof(Cell);
    case STORE_NODES:
        return cells * sizeof(Node);
    case STORE_SPARE_KEYS:
        return engine_spilled_room(self, count);
    case STORE_MOMENTS:
        return has_gas(self) ? likely_moments(scene, count) : 0;
    case STORE_SPARE_ORDER:
        return count * sizeof(uint32_t);
    case STORE_OPENINGS:
        return likely_copies(self, cells) > 0 ? cells * sizeof(Opening) : 0;
    case STORE_FOREST:
        return likely_copies(self, cells) * (sizeof(Cell) + MOMENTS_SIZE(scene->grade));
    default:
        return count * sizeof(uint64_t);
    }
}

/* What the back end's own small needs leave. */
static size_t usable_budget(const Engine *self)
{
    size_t budget = self->backend->budget;
    return budget - LESSER(budget / 128 + LEAST_BUDGET / 2, budget);
}

static size_t resident_need(const Engine *self, size_t count)
{
    const Scene *scene = &self->scene;
    size_t need = 0, room = count * sizeof(Particle), cells = likely_cells(scene, count);
    size_t unfinished_lists = LESSER(200 * count, (size_t)100 << 20); /* of the GPU's walkers */
    size_t borrowed =
        cells * (MOMENTS_SIZE(scene->grade) + LIKELY_PASS_SIZE(scene->grade)) + unfinished_lists;
    const size_t sizes[] = {room,
                            room,
                            borrowed > room ? borrowed : 0,
                            count * sizeof(uint64_t),
                            count * sizeof(uint32_t),
                            likely_copies(self, count) * sizeof(Body),
                            has_gas(self) ? count * (2 * sizeof(Gas) + sizeof(Body) + sizeof(Fluid)) : 0};
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++)
        need += whim_block_size(sizes[index]);
    for (size_t index = 0; index < sizeof by_need / sizeof *by_need; index++)
        if (by_need[index] != STORE_WORKSPACE && by_need[index] != STORE_SPARE_KEYS)
            need += whim_block_size(likely_size(self, by_need[index], count));
    return need;
}

static void drop_store(Engine *self, StoreName name)
{
    self->backend->release(self->backend, self->stores[name]);
    self->stores[name] = (Store){};
}

/* Several parcels may be under way to and from each near process. */
static size_t mail_room_in(const Engine *self, size_t spare)
{
    constexpr size_t PARCELS_PER_PEER = 8;
    constexpr int MOST_NEAR_PEERS = 64;
    return spare / PARCELS_PER_PEER / (size_t)LESSER(self->peer_count + 1, MOST_NEAR_PEERS);
}

void engine_plan_memory(Engine *self, size_t count)
{
    self->planned_count = count;
    self->scene.grade = GREATER(self->scene.grade, least_grade_for(self->scene.period));
    if (self->spills)
        return;
    size_t need = resident_need(self, count), budget = usable_budget(self);
    self->mail_rooms[whim_rank()] =
        self->backend->stream ? mail_room_in(self, budget - LESSER(need, budget)) : 0;
    if (need <= budget)
        return;
    self->spills = true;
    for (size_t index = 0; index < sizeof by_need / sizeof *by_need; index++)
        drop_store(self, by_need[index]);
    drop_store(self, STORE_ORDER);
    drop_store(self, STORE_FOREST_BODIES);
    drop_store(self, STORE_SPARE_PARTICLES);
}

static size_t held_by(const Store *store)
{
    return store->place == ON_DEVICE && store->data ? whim_block_size(store->size) : 0;
}

static size_t held_by_all(const Engine *self)
{
    size_t total = 0;
    for (StoreName name = 0; name < STORE_COUNT; name++)
        total += held_by(&self->stores[name]);
    return total;
}

/* What a store may take, if the workspace gives way and those of greater need get theirs. */
static size_t left_for(const Engine *self, StoreName name)
{
    size_t taken = held_by_all(self) - held_by(&self->stores[STORE_WORKSPACE]), budget = usable_budget(self);
    for (size_t index = 0; index < sizeof by_need / sizeof *by_need; index++) {
        StoreName other = by_need[index];
        if (other == name && name != STORE_WORKSPACE)
            break;
        size_t claim = whim_block_size(likely_size(self, other, self->planned_count));
        if (other != name && (other == STORE_WORKSPACE || !self->stores[other].data) &&
            taken + claim <= budget)
            taken += claim;
    }
    return budget - LESSER(taken, budget);
}

static Place place_for(Engine *self, StoreName name, size_t size)
{
    if (!self->spills)
        return ON_DEVICE;
    if (name == STORE_PARTICLES || name == STORE_SPARE_PARTICLES || name == STORE_FOREST_BODIES ||
        name == STORE_STRETCHES || whim_block_size(size) > left_for(self, name))
        return ON_HOST;
    if (held_by_all(self) + whim_block_size(size) > usable_budget(self))
        drop_store(self, STORE_WORKSPACE);
    return ON_DEVICE;
}

void engine_renew_store(Engine *self, StoreName name, size_t size)
{
    drop_store(self, name);
    self->stores[name] = self->backend->allocate(self->backend, place_for(self, name, size), size);
}

static size_t whole_block_within(size_t size)
{
    size_t block = whim_block_size(size - size / 8);
    while (whim_block_size(block + 1) <= size)
        block = whim_block_size(block + 1);
    return block;
}

Room engine_workspace(Engine *self)
{
    Store *store = &self->stores[STORE_WORKSPACE];
    if (!store->data) {
        size_t left = left_for(self, STORE_WORKSPACE), least = least_workspace(self);
        left -= LESSER(left, self->backend->budget / 128); /* so that small stores need not evict it */
        size_t size = whole_block_within(GREATER(LESSER(left, MOST_WORKSPACE), least));
        bool fits = held_by_all(self) + size <= usable_budget(self);
        *store = self->backend->allocate(self->backend, fits ? ON_DEVICE : ON_HOST, size);
    }
    return (Room){store->data, store->size};
}
