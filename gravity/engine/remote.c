/* Remote gravity is pushed: processes swap outlines, then each sends every other the pruned tree that it
 * needs. Those travel while the local walk runs. An empty parcel stands for no particles, or none active. */
#include "engine/state.h"
#include "kernel/prune.h"

/* A tree in a parcel: this header, then the cells, their moments and the bodies. */
typedef struct __attribute__((aligned(16))) {
    size_t cells, bodies;
} TreeSize;

static size_t moments_size(const Engine *self, size_t cells)
{
    return cells * MOMENTS_SIZE(self->scene.grade);
}

static size_t bytes_for(const Engine *self, TreeSize size)
{
    return size.cells * sizeof(Cell) + moments_size(self, size.cells) + size.bodies * sizeof(Body);
}

static Forest forest_in(const Engine *self, void *block, TreeSize size)
{
    Cell *cells = block;
    char *moments = (char *)(cells + size.cells);
    return (Forest){cells, moments, (Body *)(moments + moments_size(self, size.cells)), 0};
}

static void prune_for_next_peer(Engine *self);

static void send_tree(Engine *self)
{
    engine_mail(self, self->peer, MAIL_TREES, self->outgoing);
    prune_for_next_peer(self);
}

static void download_tree(Engine *self)
{
    const Status *status = self->backend->status;
    const Forest *from = &self->scene.pruned;
    TreeSize size = {1 + status->written_cells, status->written_bodies};
    self->outgoing = parcel_alloc(sizeof size + bytes_for(self, size));
    TreeSize *header = self->outgoing.data;
    *header = size;
    Forest to = forest_in(self, header + 1, size);
    self->backend->begin_phase(self->backend, PHASE_REMOTE);
    engine_copy(self, to.cells, from->cells, size.cells * sizeof(Cell));
    engine_copy(self, to.moments, from->moments, moments_size(self, size.cells));
    engine_copy(self, to.bodies, from->bodies, size.bodies * sizeof(Body));
    engine_then(self, send_tree);
}

static void prune_for(Engine *self, Parcel *outline)
{
    Scene *scene = &self->scene;
    TreeSize whole = {self->cell_count, scene->count};
    scene->pruned = forest_in(self, engine_store(self, STORE_FOREST, bytes_for(self, whole)), whole);
    scene->outline = engine_store(self, STORE_OUTLINE, outline->size);
    engine_upload(self, scene->outline, *outline);
    *outline = (Parcel){0};
    CLEAR_STATUS_FROM(self, written_cells, written_bodies);
    engine_run(self, KERNEL_judge_for_outline, self->cell_count);
    engine_run(self, KERNEL_open_for_peer, self->cell_count);
    engine_run(self, KERNEL_fill_pruned_cell, self->cell_count);
    engine_then(self, download_tree);
}

/* Each rank starts with the one above it, so that no rank gets all its trees last. */
static void prune_for_next_peer(Engine *self)
{
    while ((self->peer = (self->peer + 1) % whim_rank_count()) != whim_rank()) {
        Parcel *outline = &self->mailboxes[MAIL_OUTLINES].parcels.items[self->peer];
        if (outline->size > 0 && self->scene.count > 0) {
            prune_for(self, outline);
            return;
        }
        engine_mail(self, self->peer, MAIL_TREES, parcel_alloc(0));
    }
    parcels_free(&self->mailboxes[MAIL_OUTLINES].parcels);
    engine_compute_local_forces(self);
}

static void send_outline(Engine *self)
{
    const Region *root = self->outgoing.data;
    size_t size = self->outgoing.size > 0 && root->allowance != NOTHING_ACTIVE ? self->outgoing.size : 0;
    for (int rank = 0; rank < whim_rank_count(); rank++)
        if (rank != whim_rank())
            engine_mail(self, rank, MAIL_OUTLINES, parcel_copy(root, size));
    whim_buffer_free(self->outgoing.data);
    self->peer = whim_rank();
    engine_await_mail(self, MAIL_OUTLINES, prune_for_next_peer);
}

static void download_outline(Engine *self)
{
    if (!engine_confirm_tree(self)) {
        engine_share_tree(self);
        return;
    }
    size_t regions = self->scene.tree.root_count + self->backend->status->written_cells;
    self->outgoing = parcel_alloc(regions * sizeof(Region));
    engine_copy(self, self->outgoing.data, self->scene.outline, self->outgoing.size);
    engine_then(self, send_outline);
}

void engine_share_tree(Engine *self)
{
    size_t regions = LESSER(CELL_ROOM(&self->scene), MOST_REGIONS);
    self->scene.outline = engine_store(self, STORE_OUTLINE, regions * sizeof(Region));
    CLEAR_STATUS(self, written_cells);
    engine_run(self, KERNEL_open_for_outline, CELL_ROOM(&self->scene));
    engine_run(self, KERNEL_fill_outline, CELL_ROOM(&self->scene));
    engine_then(self, download_outline);
}

static void place_cells(Engine *self, size_t to, const Forest *tree, size_t from, size_t count)
{
    const Forest *forest = &self->scene.sources;
    engine_copy(self, forest->cells + to, tree->cells + from, count * sizeof(Cell));
    engine_copy(self, (char *)forest->moments + moments_size(self, to),
                (char *)tree->moments + moments_size(self, from), moments_size(self, count));
}

/* The root joins the other roots; the rest goes at `end`, which moves on. */
static void graft(Engine *self, TreeSize *header, TreeSize *end)
{
    Forest *forest = &self->scene.sources;
    Forest tree = forest_in(self, header + 1, *header);
    for (Cell *cell = tree.cells; cell < tree.cells + header->cells; cell++)
        if (cell->link != NOWHERE)
            cell->link += (uint32_t)(is_leaf(cell) ? end->bodies : end->cells - 1);
    place_cells(self, forest->root_count++, &tree, 0, 1);
    place_cells(self, end->cells, &tree, 1, header->cells - 1);
    engine_copy(self, forest->bodies + end->bodies, tree.bodies, header->bodies * sizeof(Body));
    end->cells += header->cells - 1;
    end->bodies += header->bodies;
}

void engine_import_trees(Engine *self)
{
    Parcels trees = engine_take_mail(self, MAIL_TREES);
    TreeSize total = {0}, end = {0};
    for (size_t rank = 0; rank < trees.count; rank++) {
        const TreeSize *header = trees.items[rank].data;
        if (trees.items[rank].size > 0) {
            total.cells += header->cells;
            total.bodies += header->bodies;
            end.cells++;
        }
    }
    if (total.cells >= NOWHERE || total.bodies >= NOWHERE)
        whim_abort("%zu remote cells and %zu particles are too many for one process; use more processes",
                   total.cells, total.bodies);

    self->backend->begin_phase(self->backend, PHASE_REMOTE);
    self->scene.sources =
        forest_in(self, engine_store(self, STORE_FOREST, bytes_for(self, total) + 1), total);
    for (size_t rank = 0; rank < trees.count; rank++) {
        if (trees.items[rank].size > 0)
            graft(self, trees.items[rank].data, &end);
        parcels_add(&self->spent, trees.items[rank]);
        trees.items[rank] = (Parcel){0};
    }
    parcels_free(&trees);
}
