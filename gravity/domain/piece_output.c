/* A tree piece's part in outputs: collecting its slice's particles and notes, and writing them. */
#include "domain/piece_state.h"

#include "io/memory.h"

WHIM_REDUCER(first_failure, Failure)
{
    if (!failure_is_set(into))
        *into = *from;
}

static void write_slice_if_complete(TreePiece *self)
{
    if (!self->has_sorted_out || self->arrived < self->slice.count)
        return;
    const Particle **by_id = allocate(self->slice.count, sizeof *by_id);
    uint64_t gas_count = self->write->target.gas.count;
    const Gas **gas_by_id = gas_count ? allocate(self->slice.count, sizeof *gas_by_id) : nullptr;
    for (const Parcel *parcel = self->parcels; parcel; parcel = parcel->next)
        for (size_t i = 0; i < parcel->count; i++) {
            uint64_t id = parcel->particles[i].motion.id;
            if (by_id[id - self->slice.first])
                whim_abort("particle %llu came back from the engines twice", (unsigned long long)id);
            by_id[id - self->slice.first] = &parcel->particles[i];
            if (id < gas_count)
                gas_by_id[id - self->slice.first] = gas_after(parcel->particles, parcel->count) + i;
        }
    Failure failure = {""};
    slice_write(&self->slice, &self->write->target, by_id, gas_by_id, &failure);
    whim_contribute(self, &first_failure, &failure, 1, self->write->done);

    free(by_id);
    free(gas_by_id);
    slice_drop_notes(&self->slice);
    while (self->parcels) {
        Parcel *parcel = self->parcels;
        self->parcels = parcel->next;
        whim_buffer_free(parcel->particles);
        free(parcel);
    }
    free(self->write);
    self->write = nullptr;
    self->arrived = 0;
    self->has_sorted_out = false;
}

/* The data is the particles in transit. */
typedef struct {
    size_t count;
} PieceCollect;

WHIM_METHOD(TreePiece, piece_collect, PieceCollect)
{
    Parcel *parcel = allocate(1, sizeof *parcel);
    *parcel = (Parcel){self->parcels, whim_take_data(args), args->count};
    self->parcels = parcel;
    self->arrived += args->count;
    write_slice_if_complete(self);
}

/* Sends each particle of this piece's range to the piece whose slice holds its id. */
static void send_parcels(const TreePiece *self, const Particle *particles, size_t size)
{
    bool has_gas = self->write->target.gas.count > 0;
    size_t each = transit_size(has_gas), count = size / each;
    WhimCollection pieces = whim_self(self).collection;
    Parcel *parcels = allocate((size_t)pieces.size, sizeof *parcels);
    size_t *counts = allocate((size_t)pieces.size, sizeof *counts);
    for (size_t i = 0; i < count; i++)
        counts[particles[i].motion.id / self->slice.stride]++;
    for (size_t i = 0; i < count; i++) {
        uint64_t owner = particles[i].motion.id / self->slice.stride;
        if (parcels[owner].count == 0)
            parcels[owner].particles = whim_buffer_alloc(counts[owner] * each);
        if (has_gas)
            gas_after(parcels[owner].particles, counts[owner])[parcels[owner].count] =
                gas_after(particles, count)[i];
        parcels[owner].particles[parcels[owner].count++] = particles[i];
    }
    for (int64_t owner = 0; owner < pieces.size; owner++)
        if (parcels[owner].count)
            whim_send(whim_at(pieces, owner), piece_collect, &(PieceCollect){parcels[owner].count},
                      .buffer = parcels[owner].particles, .size = counts[owner] * each);
    free(counts);
    free(parcels);
}

WHIM_METHOD(TreePiece, piece_sort_out, WhimReply)
{
    if (whim_data_size(args))
        send_parcels(self, whim_data(args), whim_data_size(args));
    self->has_sorted_out = true;
    write_slice_if_complete(self);
}

WHIM_METHOD(TreePiece, piece_write, PieceWrite)
{
    self->write = duplicate(args, 1, sizeof *args);
    whim_send(self->engine, engine_request_particles,
              &(ParticleRequest){self->range, whim_callback(whim_self(self), piece_sort_out, 0)});
}

static void report_if_noted(TreePiece *self)
{
    if (!self->awaits_notes || self->slice.note_count < self->slice.count)
        return;
    self->awaits_notes = false;
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, self->noted);
}

WHIM_METHOD(TreePiece, piece_take_notes, WhimReply)
{
    slice_take_notes(&self->slice, whim_data(args), whim_data_size(args) / sizeof(Note));
    report_if_noted(self);
}

WHIM_METHOD(TreePiece, piece_await_notes, PieceAwaitNotes)
{
    self->awaits_notes = true;
    self->noted = args->done;
    report_if_noted(self);
}

WHIM_METHOD(TreePiece, piece_write_halos, PieceWriteHalos)
{
    Failure failure = {""};
    slice_write_halos(&self->slice, &args->draft, &args->layout, &failure);
    slice_drop_notes(&self->slice);
    whim_contribute(self, &first_failure, &failure, 1, args->done);
}
