/* Remote gravity is pushed: processes swap outlines, then each sends every other the pruned tree that it
 * needs; all that are far get the same one. Those travel while the local walk runs. An empty parcel stands
 * for no particles, or none active. */
#include "engine/forest.h"
#include "engine/outlines.h"
#include "kernel/outline.h"

static void prune_for_next_peers(Engine *self);

static Parcels *outlines_of(Engine *self)
{
    return &self->mailboxes[MAIL_OUTLINES].parcels;
}

static void send_tree(Engine *self, int peer, Parcel tree)
{
    if (peer != whim_rank()) {
        engine_mail(self, peer, MAIL_TREES, tree);
        return;
    }
    for (int rank = 0; rank < whim_rank_count(); rank++)
        if (self->sharing.is_far[rank])
            engine_mail_copy(self, rank, MAIL_TREES, tree);
    whim_buffer_free(tree.data);
}

static void send_downloaded_trees(Engine *self)
{
    Sharing *sharing = &self->sharing;
    for (size_t index = 0; index < sharing->downloads.count; index++)
        send_tree(self, sharing->peers[index], parcels_take(&sharing->downloads, index));
    parcels_free(&sharing->downloads);
    prune_for_next_peers(self);
}

static void export_trees(Engine *self)
{
    Sharing *sharing = &self->sharing;
    for (size_t pruning = 0; pruning < sharing->peer_count; pruning++) {
        int peer = sharing->peers[pruning];
        Parcel tree = engine_export_copy(self, pruning, peer);
        if (tree.stream) {
            send_tree(self, peer, tree);
        } else {
            sharing->peers[sharing->downloads.count] = peer;
            parcels_add(&sharing->downloads, tree);
        }
    }
    engine_then_if(self, sharing->downloads.count > 0, send_downloaded_trees);
}

/* Takes the outline that the peer's own tree is pruned for. It is empty if there is to be none. */
static Parcel take_outline(Engine *self, int peer)
{
    if (peer == whim_rank())
        return join_outlines(outlines_of(self), self->sharing.is_far);
    if (self->sharing.is_far[peer])
        return (Parcel){};
    if (outlines_of(self)->items[peer].size > 0 && self->scene.count > 0)
        return parcels_take(outlines_of(self), (size_t)peer);
    engine_mail(self, peer, MAIL_TREES, parcel_alloc(0));
    return (Parcel){};
}

/* Each rank starts with the one above it, so that no rank gets all its trees last. */
static void prune_for_next_peers(Engine *self)
{
    Sharing *sharing = &self->sharing;
    Scene *scene = &self->scene;
    Parcel outlines[MOST_PRUNINGS];
    size_t count = 0, regions = 0;
    while (sharing->peers_passed < whim_rank_count() && count < engine_most_prunings(self)) {
        int peer = (whim_rank() + sharing->peers_passed++) % whim_rank_count();
        Parcel outline = take_outline(self, peer);
        if (outline.size == 0) {
            whim_buffer_free(outline.data);
            continue;
        }
        sharing->peers[count] = peer;
        scene->outline_starts[count] = (uint32_t)regions;
        regions += outline.size / sizeof(Region);
        outlines[count++] = outline;
    }
    if (count == 0) {
        parcels_free(outlines_of(self));
        whim_buffer_free(sharing->is_far);
        engine_compute_forces(self);
        return;
    }
    scene->outline = engine_store(self, STORE_OUTLINE, regions * sizeof(Region));
    for (size_t pruning = 0; pruning < count; pruning++)
        engine_upload(self, scene->outline + scene->outline_starts[pruning], outlines[pruning]);
    sharing->peer_count = count;
    engine_prune(self, count, false);
    engine_then(self, export_trees);
}

static void start_pruning(Engine *self)
{
    for (int rank = 0; rank < whim_rank_count(); rank++)
        self->sharing.is_far[rank] &= outlines_of(self)->items[rank].size > 0;
    self->sharing.peers_passed = 0;
    prune_for_next_peers(self);
}

static void send_outline(Engine *self)
{
    const Region *root = self->outgoing.data;
    const KeyRange *shares = self->shares.data;
    bool *is_far = self->sharing.is_far = whim_buffer_alloc((size_t)whim_rank_count() * sizeof *is_far);
    for (int rank = 0; rank < whim_rank_count(); rank++) {
        is_far[rank] = false;
        if (rank == whim_rank())
            continue;
        Parcel outline = self->outgoing.size > 0
                             ? outline_for_peer(&self->scene, self->outgoing, shares[rank], &is_far[rank])
                             : parcel_alloc(0);
        if (outline.size > 0 && root->allowance == NOTHING_ACTIVE)
            outline.size = 0;
        engine_mail(self, rank, MAIL_OUTLINES, outline);
    }
    whim_buffer_free(self->outgoing.data);
    engine_await_mail(self, MAIL_OUTLINES, start_pruning);
}

static void download_outline(Engine *self)
{
    if (!engine_confirm_tree(self)) {
        engine_share_tree(self);
        return;
    }
    engine_sum_lattice(self);
    size_t regions = self->scene.tree.root_count + self->backend->status->outlined_cells;
    engine_download_then(self, self->scene.outline, regions * sizeof(Region), send_outline);
}

void engine_share_tree(Engine *self)
{
    size_t regions = LESSER(CELL_ROOM(&self->scene), MOST_REGIONS);
    self->scene.outline = engine_store(self, STORE_OUTLINE, regions * sizeof(Region));
    CLEAR_STATUS(self, outlined_cells);
    engine_run(self, KERNEL_open_for_outline, CELL_ROOM(&self->scene));
    engine_run(self, KERNEL_fill_outline, CELL_ROOM(&self->scene));
    engine_then(self, download_outline);
}
