/* Remote gravity is pushed: processes swap outlines, then each sends every other the pruned tree that it
 * needs; all that are far get the same one. Those travel while the local walk runs. An empty parcel stands
 * for no particles, or none active. */
#include "engine/forest.h"
#include "engine/outlines.h"
#include "kernel/outline.h"

static void prune_for_next_peer(Engine *self);

static Parcels *outlines_of(Engine *self)
{
    return &self->mailboxes[MAIL_OUTLINES].parcels;
}

static void send_tree(Engine *self)
{
    engine_mail(self, self->peer, MAIL_TREES, self->outgoing);
    prune_for_next_peer(self);
}

static void send_far_trees(Engine *self)
{
    for (int rank = 0; rank < whim_rank_count(); rank++)
        if (self->is_far[rank])
            engine_mail_copy(self, rank, MAIL_TREES, self->outgoing);
    whim_buffer_free(self->outgoing.data);
    prune_for_next_peer(self);
}

static void download_tree(Engine *self)
{
    self->outgoing = engine_export_copy(self, self->peer);
    if (self->outgoing.stream)
        send_tree(self);
    else
        engine_then(self, self->peer == whim_rank() ? send_far_trees : send_tree);
}

/* Takes the outline. */
static void prune_for(Engine *self, Parcel outline)
{
    self->scene.outline = engine_store(self, STORE_OUTLINE, outline.size);
    engine_upload(self, self->scene.outline, outline);
    engine_prune(self, false);
    engine_then(self, download_tree);
}

/* Each rank starts with the one above it, so that no rank gets all its trees last. */
static void prune_for_next_peer(Engine *self)
{
    while ((self->peer = (self->peer + 1) % whim_rank_count()) != whim_rank()) {
        if (self->is_far[self->peer])
            continue;
        if (outlines_of(self)->items[self->peer].size > 0 && self->scene.count > 0) {
            prune_for(self, parcels_take(outlines_of(self), (size_t)self->peer));
            return;
        }
        engine_mail(self, self->peer, MAIL_TREES, parcel_alloc(0));
    }
    parcels_free(outlines_of(self));
    whim_buffer_free(self->is_far);
    engine_compute_forces(self);
}

static void prune_for_far_peers(Engine *self)
{
    for (int rank = 0; rank < whim_rank_count(); rank++)
        self->is_far[rank] &= outlines_of(self)->items[rank].size > 0;
    Parcel joint = join_outlines(outlines_of(self), self->is_far);
    self->peer = whim_rank();
    if (joint.size > 0) {
        prune_for(self, joint);
        return;
    }
    whim_buffer_free(joint.data);
    prune_for_next_peer(self);
}

static void send_outline(Engine *self)
{
    const Region *root = self->outgoing.data;
    const KeyRange *shares = self->shares.data;
    self->is_far = whim_buffer_alloc((size_t)whim_rank_count() * sizeof *self->is_far);
    for (int rank = 0; rank < whim_rank_count(); rank++) {
        self->is_far[rank] = false;
        if (rank == whim_rank())
            continue;
        Parcel outline = self->outgoing.size > 0 ? outline_for_peer(&self->scene, self->outgoing,
                                                                    shares[rank], &self->is_far[rank])
                                                 : parcel_alloc(0);
        if (outline.size > 0 && root->allowance == NOTHING_ACTIVE)
            outline.size = 0;
        engine_mail(self, rank, MAIL_OUTLINES, outline);
    }
    whim_buffer_free(self->outgoing.data);
    engine_await_mail(self, MAIL_OUTLINES, prune_for_far_peers);
}

static void download_outline(Engine *self)
{
    if (!engine_confirm_tree(self)) {
        engine_share_tree(self);
        return;
    }
    engine_sum_lattice(self);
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
