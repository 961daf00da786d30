/* A tree piece's part in checkpoints and restarts. */
#include "domain/piece_state.h"

WHIM_METHOD(TreePiece, piece_keep, WhimReply)
{
    self->unsent_count = whim_data_size(args) / transit_size(self->has_gas);
    self->unsent = whim_take_data(args);
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, self->done);
}

WHIM_METHOD(TreePiece, piece_stow, PieceStow)
{
    self->done = args->done;
    self->has_gas = args->has_gas;
    whim_send(self->engine, engine_request_particles,
              &(ParticleRequest){self->range, whim_callback(whim_self(self), piece_keep, 0)});
}

WHIM_METHOD(TreePiece, piece_unstow, PieceStow)
{
    whim_buffer_free(self->unsent);
    self->unsent = nullptr;
    self->unsent_count = 0;
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, args->done);
}

WHIM_METHOD(TreePiece, piece_succeed, PieceSucceed)
{
    self->engines = args->engines;
    self->slice = slice_of(args->particle_count, whim_index(self), whim_self(self).collection.size);
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, args->done);
}

/* The data is a packed Slice, within this piece's. */
WHIM_METHOD(TreePiece, piece_inherit, WhimReply)
{
    Slice part = {};
    whim_unpack(slice_pack, &part, whim_data(args), whim_data_size(args));
    slice_fill(&self->slice, &part);
    slice_free(&part);
}

WHIM_METHOD(TreePiece, piece_bequeath, PieceBequeath)
{
    uint64_t stride = slice_of(args->particle_count, 0, args->heirs.size).stride;
    uint64_t end = self->slice.first + self->slice.count;
    for (uint64_t first = self->slice.first; first < end; first = (first / stride + 1) * stride) {
        Slice part = slice_part(&self->slice, first, LESSER(end, (first / stride + 1) * stride));
        size_t size;
        void *packed = whim_pack_to_buffer(slice_pack, &part, &size);
        whim_send(whim_at(args->heirs, (int64_t)(first / stride)), piece_inherit, &(WhimReply){},
                  .buffer = packed, .size = size);
    }
    slice_free(&self->slice);
    self->slice = (Slice){};
}
