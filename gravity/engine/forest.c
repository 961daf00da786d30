#include "engine/forest.h"

/* A copy in a parcel: this header, then the cells, their moments, the bodies and the lattice's moments. */
typedef struct __attribute__((aligned(16))) {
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

static Forest new_forest(Engine *self, ForestSize size, size_t roots)
{
    if (size.cells > MOST_COPIES || size.bodies > MOST_COPIES ||
        self->backend->status->flags & FLAG_TOO_MANY_COPIES)
        whim_abort("one process needs too many cells or particles from the others or from periodic images; "
                   "lower the softening or use more processes");
    size.cells = even(size.cells);
    size_t bytes = bytes_for(self, (ForestSize){size.cells, 0});
    Forest forest = forest_in(self, engine_store(self, STORE_FOREST, bytes + 1), size, roots);
    forest.bodies = engine_store(self, STORE_FOREST_BODIES, (size.bodies + 1) * sizeof(Body));
    return forest;
}

void engine_prune(Engine *self, bool is_own)
{
    Scene *scene = &self->scene;
    scene->copy_is_own = is_own;
    scene->openings = engine_store(self, STORE_OPENINGS, CELL_ROOM(scene) * sizeof(Opening));
    CLEAR_STATUS_FROM(self, written_cells, written_bodies);
    engine_run(self, KERNEL_judge_major_cell, CELL_ROOM(scene));
    engine_run(self, KERNEL_judge_minor_cell, CELL_ROOM(scene));
    engine_run(self, KERNEL_open_for_copy, CELL_ROOM(scene));
}

Parcel engine_export_copy(Engine *self)
{
    Scene *scene = &self->scene;
    const Status *status = self->backend->status;
    ForestSize size = {(size_t)IMAGE_COUNT(scene) + status->written_cells, status->written_bodies};
    scene->pruned = new_forest(self, size, IMAGE_COUNT(scene));
    engine_run(self, KERNEL_fill_copy, self->cell_count);

    Parcel parcel = parcel_alloc(sizeof size + bytes_for(self, size) + engine_lattice_size(self));
    ForestSize *header = parcel.data;
    *header = size;
    Forest to = forest_in(self, header + 1, size, 0);
    engine_copy(self, to.cells, scene->pruned.cells, size.cells * sizeof(Cell));
    engine_copy(self, to.moments, scene->pruned.moments, moments_size(self, size.cells));
    engine_copy(self, to.bodies, scene->pruned.bodies, size.bodies * sizeof(Body));
    engine_copy(self, to.bodies + size.bodies, scene->lattice.rows, engine_lattice_size(self));
    return parcel;
}

static void place_cells(Engine *self, size_t to, const Forest *copy, size_t from, size_t count)
{
    const Forest *forest = &self->scene.sources;
    engine_copy(self, forest->cells + to, copy->cells + from, count * sizeof(Cell));
    engine_copy(self, (char *)forest->moments + moments_size(self, to),
                (char *)copy->moments + moments_size(self, from), moments_size(self, count));
}

/* The roots join the other roots; the rest goes at `end`, which moves on. */
static void graft(Engine *self, ForestSize *header, ForestSize *end)
{
    Forest *forest = &self->scene.sources;
    Forest copy = forest_in(self, header + 1, *header, IMAGE_COUNT(&self->scene));
    for (Cell *cell = copy.cells; cell < copy.cells + header->cells; cell++)
        if (cell->link != NOWHERE)
            cell->link += (uint32_t)(is_leaf(cell) ? end->bodies : end->cells - copy.root_count);
    place_cells(self, forest->root_count, &copy, 0, copy.root_count);
    place_cells(self, end->cells, &copy, copy.root_count, header->cells - copy.root_count);
    engine_copy(self, forest->bodies + end->bodies, copy.bodies, header->bodies * sizeof(Body));
    engine_add_to_lattice(self, (const double *)(copy.bodies + header->bodies));
    forest->root_count += copy.root_count;
    end->cells += header->cells - copy.root_count;
    end->bodies += header->bodies;
}

/* Its cells follow `roots` of them. */
static void plant_own_copy(Engine *self, size_t roots)
{
    Scene *scene = &self->scene;
    scene->pruned = scene->sources;
    scene->pruned.root_count = (uint32_t)roots;
    engine_copy(self, scene->pruned.bodies, scene->now.bodies, scene->count * sizeof(Body));
    engine_run(self, KERNEL_fill_copy, self->cell_count);
}

void engine_plant_sources(Engine *self)
{
    Scene *scene = &self->scene;
    const Status *status = self->backend->status;
    Parcels mail = engine_take_mail(self, MAIL_TREES);
    size_t images = IMAGE_COUNT(scene), own_roots = scene->period > 0 && scene->count > 0 ? images : 0;
    size_t roots = own_roots;
    ForestSize remote = {0};
    for (size_t rank = 0; rank < mail.count; rank++) {
        const ForestSize *header = mail.items[rank].data;
        if (mail.items[rank].size > 0) {
            roots += images;
            remote.cells += header->cells - images;
            remote.bodies += header->bodies;
        }
    }
    ForestSize end = {even(roots), 0};
    if (own_roots > 0)
        end = (ForestSize){end.cells + status->written_cells, (size_t)scene->count + status->written_bodies};

    self->backend->begin_phase(self->backend, PHASE_REMOTE);
    scene->sources =
        new_forest(self, (ForestSize){end.cells + remote.cells, end.bodies + remote.bodies}, own_roots);
    if (own_roots > 0)
        plant_own_copy(self, even(roots));
    for (size_t rank = 0; rank < mail.count; rank++) {
        if (mail.items[rank].size > 0)
            graft(self, mail.items[rank].data, &end);
        parcels_add(&self->spent, mail.items[rank]);
        mail.items[rank] = (Parcel){0};
    }
    parcels_free(&mail);
}
