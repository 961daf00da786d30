#include "domain/piece.h"

#include "io/memory.h"

/* Particles of this piece's slice, from one piece whose range holds them. */
typedef struct Parcel {
    struct Parcel *next;
    Particle *particles;
    size_t count;
} Parcel;

struct TreePiece {
    WhimCollection engines;
    KeyRange range;
    Slice slice;
    Particle *unsent; /* those read or stowed, until piece_deliver */
    uint64_t unsent_count;
    WhimCallback done; /* of piece_deliver or piece_stow */
    /* The output in progress. Parcels may arrive before the command. */
    PieceWrite *write;
    Parcel *parcels;
    size_t arrived;
    bool has_sorted_out;
    bool awaits_notes;
    WhimCallback noted;
};

static void piece_destroy(void *chare)
{
    TreePiece *self = chare;
    whim_buffer_free(self->unsent);
    slice_free(&self->slice);
}

/* Between commands. In a move the piece's particles are in its engine, and follow it in the next exchange. */
static void piece_pack(WhimPacker *packer, void *chare)
{
    TreePiece *self = chare;
    whim_pack(packer, self->engines);
    whim_pack(packer, self->range);
    slice_pack(packer, &self->slice);
    static_assert(sizeof(Particle) == 80, "checkpoints hold particles as they are");
    whim_pack(packer, self->unsent_count);
    if (self->unsent_count == 0)
        return;
    if (whim_unpacking(packer))
        self->unsent = whim_buffer_alloc(self->unsent_count * sizeof(Particle));
    whim_pack_bytes(packer, self->unsent, self->unsent_count * sizeof(Particle));
}

WHIM_CHARE(TreePiece, .pack = piece_pack, .destroy = piece_destroy, .changes_process_only_at_sync = true,
           .declares_load = true);

WHIM_REDUCER(first_failure, Failure)
{
    if (!failure_is_set(into))
        *into = *from;
}

WHIM_REDUCER(merge_surveys, Survey)
{
    tally_merge(&into->bounds, &from->bounds);
    into->total_mass += from->total_mass;
    into->largest_softening = fmax(into->largest_softening, from->largest_softening);
    if (!failure_is_set(&into->failure))
        into->failure = from->failure;
}

static void survey_body(Survey *survey, const Body *body)
{
    for (int axis = 0; axis < 3; axis++) {
        survey->bounds.low[axis] = LESSER(survey->bounds.low[axis], body->position[axis]);
        survey->bounds.high[axis] = GREATER(survey->bounds.high[axis], body->position[axis]);
    }
    survey->total_mass += body->mass;
    survey->largest_softening = GREATER(survey->largest_softening, body->softening);
}

WHIM_METHOD(TreePiece, piece_read, PieceRead)
{
    self->slice =
        slice_of(snapshot_count(&args->source.header), whim_index(self), whim_self(self).collection.size);
    self->unsent = whim_buffer_alloc(self->slice.count * sizeof(Particle));
    self->unsent_count = self->slice.count;
    Survey survey = {.bounds = tally_empty()};
    if (slice_read(&self->slice, &args->source, self->unsent, &survey.failure))
        for (size_t i = 0; i < self->slice.count; i++)
            survey_body(&survey, &self->unsent[i].body);
    whim_contribute(self, &merge_surveys, &survey, 1, args->done);
}

static void convert_to_solver_units(Particle *particles, size_t count, const Units *units)
{
    double per_length = 1 / units->length;
    double per_velocity = 1 / units->velocity;
    double per_mass = 1 / units->mass;
    for (Particle *particle = particles; particle < particles + count; particle++) {
        for (int axis = 0; axis < 3; axis++) {
            particle->body.position[axis] *= per_length;
            particle->motion.velocity[axis] *= per_velocity;
        }
        particle->body.mass = (float)(particle->body.mass * per_mass);
        particle->body.softening = (float)(particle->body.softening * per_length);
    }
}

WHIM_METHOD(TreePiece, piece_delivered, WhimReply)
{
    whim_contribute(self, WHIM_BARRIER, NULL, 0, self->done);
}

WHIM_METHOD(TreePiece, piece_deliver, PieceDeliver)
{
    self->engines = args->engines;
    self->done = args->done;
    convert_to_solver_units(self->unsent, self->unsent_count, &args->units);
    whim_send(whim_here(self->engines), engine_add,
              &(EngineAdd){whim_callback(whim_self(self), piece_delivered, 0)}, .buffer = self->unsent,
              .size = self->unsent_count * sizeof(Particle));
    self->unsent = nullptr;
    self->unsent_count = 0;
}

WHIM_METHOD(TreePiece, piece_keep, WhimReply)
{
    self->unsent_count = whim_data_size(args) / sizeof(Particle);
    self->unsent = whim_take_data(args);
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, self->done);
}

WHIM_METHOD(TreePiece, piece_stow, PieceStow)
{
    self->done = args->done;
    whim_send(whim_here(self->engines), engine_request_particles,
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

WHIM_METHOD(TreePiece, piece_declare_load, PieceDeclareLoad)
{
    whim_add_load(self, ((const double *)whim_data(args))[whim_index(self)]);
    whim_contribute(self, WHIM_BARRIER, NULL, 0, args->done);
}

WHIM_METHOD(TreePiece, piece_evaluate, PieceEvaluate)
{
    if (args->has_new_ranges)
        self->range = ((const KeyRange *)whim_data(args))[whim_index(self)];
    whim_send(whim_here(self->engines), engine_request_forces, &self->range);
}

static void write_slice_if_complete(TreePiece *self)
{
    if (!self->has_sorted_out || self->arrived < self->slice.count)
        return;
    const Particle **by_id = allocate(self->slice.count, sizeof *by_id);
    for (const Parcel *parcel = self->parcels; parcel; parcel = parcel->next)
        for (size_t i = 0; i < parcel->count; i++) {
            uint64_t id = parcel->particles[i].motion.id;
            if (by_id[id - self->slice.first])
                whim_abort("particle %llu came back from the engines twice", (unsigned long long)id);
            by_id[id - self->slice.first] = &parcel->particles[i];
        }
    Failure failure = {""};
    slice_write(&self->slice, &self->write->target, by_id, &failure);
    whim_contribute(self, &first_failure, &failure, 1, self->write->done);

    free(by_id);
    slice_drop_notes(&self->slice);
    while (self->parcels) {
        Parcel *parcel = self->parcels;
        self->parcels = parcel->next;
        whim_buffer_free(parcel->particles);
        free(parcel);
    }
    free(self->write);
    self->write = NULL;
    self->arrived = 0;
    self->has_sorted_out = false;
}

/* The data is the Particles. */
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
static void send_parcels(const TreePiece *self, const Particle *particles, size_t count)
{
    WhimCollection pieces = whim_self(self).collection;
    Parcel *parcels = allocate((size_t)pieces.size, sizeof *parcels);
    size_t *sizes = allocate((size_t)pieces.size, sizeof *sizes);
    for (size_t i = 0; i < count; i++)
        sizes[particles[i].motion.id / self->slice.stride] += sizeof *particles;
    for (size_t i = 0; i < count; i++) {
        uint64_t owner = particles[i].motion.id / self->slice.stride;
        if (parcels[owner].count == 0)
            parcels[owner].particles = whim_buffer_alloc(sizes[owner]);
        parcels[owner].particles[parcels[owner].count++] = particles[i];
    }
    for (int64_t owner = 0; owner < pieces.size; owner++)
        if (parcels[owner].count)
            whim_send(whim_at(pieces, owner), piece_collect, &(PieceCollect){parcels[owner].count},
                      .buffer = parcels[owner].particles, .size = sizes[owner]);
    free(sizes);
    free(parcels);
}

WHIM_METHOD(TreePiece, piece_sort_out, WhimReply)
{
    if (whim_data_size(args))
        send_parcels(self, whim_data(args), whim_data_size(args) / sizeof(Particle));
    self->has_sorted_out = true;
    write_slice_if_complete(self);
}

WHIM_METHOD(TreePiece, piece_write, PieceWrite)
{
    self->write = duplicate(args, 1, sizeof *args);
    whim_send(whim_here(self->engines), engine_request_particles,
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
