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
    static_assert(sizeof(Particle) == 80 && sizeof(Gas) == 48, "checkpoints hold particles as they are");
    whim_pack(packer, self->unsent_count);
    if (self->unsent_count == 0)
        return;
    if (!whim_stored_before(packer, 1))
        whim_pack(packer, self->has_gas);
    size_t size = self->unsent_count * transit_size(self->has_gas);
    if (whim_unpacking(packer))
        self->unsent = whim_buffer_alloc(size);
    whim_pack_bytes(packer, self->unsent, size);
}

WHIM_CHARE(TreePiece, .pack = piece_pack, .version = 1, .destroy = piece_destroy,
           .changes_process_only_at_sync = true, .declares_load = true);

WHIM_REDUCER(merge_surveys, Survey)
{
    tally_merge(&into->bounds, &from->bounds);
    into->total_mass += from->total_mass;
    into->largest_softening = fmax(into->largest_softening, from->largest_softening);
    into->highest_temperature = fmax(into->highest_temperature, from->highest_temperature);
    into->largest_speed2 = fmax(into->largest_speed2, from->largest_speed2);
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

static void survey_gas(Survey *survey, const Motion *motion, const Gas *gas)
{
    const double *v = motion->velocity;
    survey->largest_speed2 = GREATER(survey->largest_speed2, v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    survey->highest_temperature = GREATER(survey->highest_temperature, gas->energy);
}

WHIM_METHOD(TreePiece, piece_read, PieceRead)
{
    self->slice =
        slice_of(snapshot_count(&args->source.header), whim_index(self), whim_self(self).collection.size);
    self->has_gas = args->source.evolves_gas;
    self->unsent = whim_buffer_alloc(self->slice.count * transit_size(self->has_gas));
    self->unsent_count = self->slice.count;
    Survey survey = {.bounds = tally_empty()};
    Gas *gas = self->has_gas && self->unsent_count ? gas_after(self->unsent, self->unsent_count) : nullptr;
    bool ok = slice_read(&self->slice, &args->source, self->unsent, gas, &survey.failure);
    for (size_t i = 0; ok && i < self->slice.count; i++) {
        survey_body(&survey, &self->unsent[i].body);
        if (gas)
            survey_gas(&survey, &self->unsent[i].motion, &gas[i]);
    }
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
    for (size_t i = 0; self->has_gas && i < self->unsent_count; i++) {
        Gas *gas = gas_after(self->unsent, self->unsent_count) + i;
        gas->energy = (float)fmin(gas->energy * args->energy_factor, FLT_MAX);
    }
    whim_send(whim_at(self->engines, ((const int *)whim_data(args))[whim_rank()]), engine_add,
              &(EngineAdd){whim_callback(whim_self(self), piece_delivered, 0)}, .buffer = self->unsent,
              .size = self->unsent_count * transit_size(self->has_gas));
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
    if (args->has_new_ranges) {
        const Assignment *assignment = (const Assignment *)whim_data(args) + whim_index(self);
        self->range = assignment->range;
        self->engine = whim_at(self->engines, assignment->engine);
    }
    whim_send(self->engine, engine_request_forces, &self->range);
}
