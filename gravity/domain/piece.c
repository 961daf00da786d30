/* A tree piece's life: reading its slice, moving, and asking for forces. */
#include "domain/piece_state.h"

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
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, self->done);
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

WHIM_METHOD(TreePiece, piece_declare_load, PieceDeclareLoad)
{
    whim_add_load(self, ((const double *)whim_data(args))[whim_index(self)]);
    whim_contribute(self, WHIM_BARRIER, nullptr, 0, args->done);
}

WHIM_METHOD(TreePiece, piece_evaluate, PieceEvaluate)
{
    if (args->has_new_ranges)
        self->range = ((const KeyRange *)whim_data(args))[whim_index(self)];
    whim_send(whim_here(self->engines), engine_request_forces, &self->range);
}
