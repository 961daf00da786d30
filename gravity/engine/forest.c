#include "engine/forest.h"

/* A copy in a parcel: the cells, which its label counts, their moments, the bodies and the lattice's moments.
 */
typedef struct {
    size_t cells, bodies;
} ForestSize;

static size_t moments_size(const Engine *self, size_t cells)
{
    return cells * MOMENTS_SIZE(self->scene.grade);
}

static size_t bytes_for(const Engine *self, ForestSize size)
{
    return size.cells * sizeof(Cell) + moments_size(self, size.cells) + size.bodies * sizeof(Body);
}

static Forest forest_in(const Engine *self, void *block, ForestSize size, size_t roots)
{
    Cell *cells = block;
    char *moments = (char *)(cells + size.cells);
    return (Forest){cells, moments, (Body *)(moments + moments_size(self, size.cells)), (uint32_t)roots};
}

/* Siblings, and a cell's moments, then share a line of the GPU's cache. */
static size_t even(size_t cells)
{
    return cells + cells % 2;
}

static void check_size(const Engine *self, ForestSize size)
{
    if (size.cells > MOST_COPIES || size.bodies > MOST_COPIES ||
        self->backend->status->flags & FLAG_TOO_MANY_COPIES)
        whim_abort("one process needs too many cells or particles from the others or from periodic images; "
                   "lower the softening or use more processes");
}

static Forest new_forest(Engine *self, ForestSize size, size_t roots)
{
    check_size(self, size);
    size.cells = even(size.cells);
    size_t bytes = bytes_for(self, (ForestSize){size.cells, 0});
    Forest forest = forest_in(self, engine_store(self, STORE_FOREST, bytes + 1), size, roots);
    forest.bodies = engine_store(self, STORE_FOREST_BODIES, (size.bodies + 1) * sizeof(Body));
    return forest;
}

static size_t openings_size(const Engine *self)
{
    return CELL_ROOM(&self->scene) * sizeof(Opening);
}

size_t engine_most_prunings(const Engine *self)
{
    size_t fitting = self->scene.room.size / WHOLE_LINES(openings_size(self));
    return GREATER(LESSER(LESSER(fitting, UINT32_MAX / CELL_ROOM(&self->scene)), MOST_PRUNINGS), 1);
}

/* The room is free until the next pass of gravity. */
void engine_prune(Engine *self, size_t outlines, bool is_own)
{
    Scene *scene = &self->scene;
    uint32_t cases = (uint32_t)outlines * CELL_ROOM(scene);
    scene->copy_is_own = is_own;
    Room room = scene->room;
    scene->openings = engine_borrow(self, STORE_OPENINGS, outlines * openings_size(self));
    scene->room = room;
    CLEAR_STATUS(self, copies);
    engine_run(self, KERNEL_judge_major_cell, cases);
    engine_run(self, KERNEL_judge_minor_cell, cases);
    engine_run(self, KERNEL_open_for_copy, cases);
}

Parcel engine_export_copy(Engine *self, size_t pruning, int rank)
{
    Scene *scene = &self->scene;
    const CopySize *added = &self->backend->status->copies[pruning];
    ForestSize size = {(size_t)IMAGE_COUNT(scene) + added->cells, added->bodies};
    scene->pruning = (uint32_t)pruning;
    check_size(self, size);
    size_t bytes = bytes_for(self, size), whole = bytes + engine_lattice_size(self);
    Parcel parcel = rank == whim_rank() ? parcel_alloc(whole) : engine_parcel_for(self, rank, whole);
    parcel.label = (uint32_t)size.cells;

    bool is_in_reach = parcel.stream == self->backend->stream;
    void *block = is_in_reach ? parcel.data : engine_store(self, STORE_FOREST, bytes);
    scene->pruned = forest_in(self, block, size, IMAGE_COUNT(scene));
    engine_run(self, KERNEL_fill_copy, self->cell_count);
    engine_copy(self, parcel.data, block, is_in_reach ? 0 : bytes);
    engine_copy(self, (char *)parcel.data + bytes, scene->lattice.rows, engine_lattice_size(self));
    return parcel;
}

static ForestSize size_of_copy(const Engine *self, Parcel parcel)
{
    size_t rest = parcel.size - bytes_for(self, (ForestSize){parcel.label, 0}) - engine_lattice_size(self);
    return (ForestSize){parcel.label, rest / sizeof(Body)};
}

static void place_cells(Engine *self, size_t to, const Forest *copy, size_t from, size_t count)
{
    const Forest *forest = &self->scene.sources;
    engine_copy(self, forest->cells + to, copy->cells + from, count * sizeof(Cell));
    engine_copy(self, (char *)forest->moments + moments_size(self, to),
                (char *)copy->moments + moments_size(self, from), moments_size(self, count));
}

/* The roots join the other roots; the rest goes at `end`, which moves on. */
static void graft(Engine *self, Parcel parcel, ForestSize *end)
{
    Forest *forest = &self->scene.sources;
    ForestSize size = size_of_copy(self, parcel);
    Forest copy = forest_in(self, parcel.data, size, IMAGE_COUNT(&self->scene));
    place_cells(self, forest->root_count, &copy, 0, copy.root_count);
    place_cells(self, end->cells, &copy, copy.root_count, size.cells - copy.root_count);
    engine_copy(self, forest->bodies + end->bodies, copy.bodies, size.bodies * sizeof(Body));
    engine_add_to_lattice(self, (const double *)(copy.bodies + size.bodies));
    self->scene.graft = (Graft){forest->root_count, (uint32_t)end->cells, (uint32_t)end->bodies};
    engine_run(self, KERNEL_relink_graft, (uint32_t)size.cells);
    forest->root_count += copy.root_count;
    end->cells += size.cells - copy.root_count;
    end->bodies += size.bodies;
}

/* Its cells follow `roots` of them. */
static void plant_own_copy(Engine *self, size_t roots)
{
    Scene *scene = &self->scene;
    scene->pruning = 0;
    scene->pruned = scene->sources;
    scene->pruned.root_count = (uint32_t)roots;
    engine_copy(self, scene->pruned.bodies, scene->now.bodies, scene->count * sizeof(Body));
    engine_run(self, KERNEL_fill_copy, self->cell_count);
}

void engine_plant_sources(Engine *self)
{
    Scene *scene = &self->scene;
    const CopySize *own = &self->backend->status->copies[0];
    Parcels mail = engine_take_mail(self, MAIL_TREES);
    size_t images = IMAGE_COUNT(scene), own_roots = scene->period > 0 && scene->count > 0 ? images : 0;
    size_t roots = own_roots;
    ForestSize remote = {0};
    for (size_t rank = 0; rank < mail.count; rank++) {
        if (mail.items[rank].size > 0) {
            ForestSize size = size_of_copy(self, mail.items[rank]);
            roots += images;
            remote.cells += size.cells - images;
            remote.bodies += size.bodies;
        }
    }
    ForestSize end = {even(roots), 0};
    if (own_roots > 0)
        end = (ForestSize){end.cells + own->cells, (size_t)scene->count + own->bodies};

    self->backend->begin_phase(self->backend, PHASE_REMOTE);
    scene->sources =
        new_forest(self, (ForestSize){end.cells + remote.cells, end.bodies + remote.bodies}, own_roots);
    if (own_roots > 0)
        plant_own_copy(self, even(roots));
    for (size_t rank = 0; rank < mail.count; rank++) {
        if (mail.items[rank].size > 0)
            graft(self, mail.items[rank], &end);
        parcels_add(&self->spent, parcels_take(&mail, rank));
    }
    parcels_free(&mail);
}
