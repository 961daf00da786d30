#include "domain/slice.h"

#include "domain/gas_output.h"
#include "domain/notes.h"
#include "io/chunks.h"
#include "io/memory.h"

#include <inttypes.h>

Slice slice_of(uint64_t particle_count, int64_t index, int64_t slice_count)
{
    uint64_t stride = (particle_count + (uint64_t)slice_count - 1) / (uint64_t)slice_count;
    uint64_t first = LESSER(stride * (uint64_t)index, particle_count);
    return (Slice){.first = first, .count = LESSER(stride, particle_count - first), .stride = stride};
}

void slice_free(Slice *slice)
{
    slice_drop_notes(slice);
    free(slice->traits);
    free(slice->labels);
    slice->traits = nullptr;
    slice->labels = nullptr;
}

/* Most runs have one kind of particle, whose traits would be a fifth of a checkpoint. */
static void pack_traits(WhimPacker *packer, Slice *slice)
{
    bool are_alike = !whim_unpacking(packer) && slice->count > 1 &&
                     memcmp(slice->traits, slice->traits + 1, (slice->count - 1) * sizeof(Traits)) == 0;
    whim_pack(packer, are_alike);
    if (!are_alike) {
        whim_pack_array(packer, slice->traits, slice->count);
        return;
    }
    if (whim_unpacking(packer))
        slice->traits = allocate(slice->count, sizeof(Traits));
    whim_pack(packer, slice->traits[0]);
    for (size_t i = 1; whim_unpacking(packer) && i < slice->count; i++)
        slice->traits[i] = slice->traits[0];
}

void slice_pack(WhimPacker *packer, void *object)
{
    Slice *slice = object;
    whim_pack(packer, slice->first);
    whim_pack(packer, slice->count);
    whim_pack(packer, slice->stride);
    pack_traits(packer, slice);
    size_t label_count = slice->labels ? slice->count : 0;
    whim_pack(packer, label_count);
    whim_pack_array(packer, slice->labels, label_count);
}

Slice slice_part(const Slice *slice, uint64_t first, uint64_t end)
{
    size_t offset = first - slice->first;
    return (Slice){.first = first,
                   .count = end - first,
                   .traits = slice->traits + offset,
                   .labels = slice->labels ? slice->labels + offset : nullptr};
}

void slice_fill(Slice *slice, const Slice *part)
{
    if (!slice->traits) {
        slice->traits = allocate(slice->count, sizeof *slice->traits);
        slice->labels = part->labels ? allocate(slice->count, sizeof *slice->labels) : nullptr;
    }
    Slice room = slice_part(slice, part->first, part->first + part->count);
    memcpy(room.traits, part->traits, part->count * sizeof *part->traits);
    if (room.labels && part->labels)
        memcpy(room.labels, part->labels, part->count * sizeof *part->labels);
}

typedef struct {
    Slice *slice;
    Particle *particles;
    Gas *gas;
    uint64_t gas_count;
} Reading;

static Particle particle_from(const Record *record, uint64_t id)
{
    Particle particle = {.body = {.mass = record->traits.mass, .softening = record->traits.softening},
                         .motion = {.id = id}};
    memcpy(particle.body.position, record->position, sizeof record->position);
    memcpy(particle.motion.velocity, record->velocity, sizeof record->velocity);
    return particle;
}

/* Takes what will change out of the traits, which a checkpoint can then often pack as one. */
static Gas gas_from(Traits *traits)
{
    Gas gas = {.energy = traits->others[GAS_TEMPERATURE]};
    traits->others[GAS_DENSITY] = traits->others[GAS_TEMPERATURE] = 0;
    return gas;
}

static bool keep_records(void *context, uint64_t first, size_t count, Record *records, Failure *)
{
    const Reading *reading = context;
    const Slice *slice = reading->slice;
    size_t offset = first - slice->first;
    for (size_t i = 0; i < count; i++) {
        slice->traits[offset + i] = records[i].traits;
        if (slice->labels)
            slice->labels[offset + i] = records[i].label;
        reading->particles[offset + i] = particle_from(&records[i], first + i);
        if (reading->gas)
            reading->gas[offset + i] =
                first + i < reading->gas_count ? gas_from(&slice->traits[offset + i]) : (Gas){};
    }
    return true;
}

bool slice_read(Slice *slice, const SnapshotSource *source, Particle *particles, Gas *gas, Failure *failure)
{
    if (slice->count == 0)
        return true;
    slice->traits = allocate(slice->count, sizeof *slice->traits);
    if (source->header.has_labels)
        slice->labels = allocate(slice->count, sizeof *slice->labels);
    return snapshot_read(source, slice->first, slice->count, keep_records,
                         &(Reading){slice, particles, gas, source->header.counts[FAMILY_GAS]}, failure);
}

typedef struct {
    const Slice *slice;
    const SnapshotTarget *target;
    const Particle *const *particles;
    const Gas *const *gas;
    Writer *writer;
} Writing;

static GasRun gas_run(const Writing *writing, size_t first, size_t count)
{
    return (GasRun){{writing->slice->first + first, count}, writing->gas + first};
}

static bool has_array(const SnapshotTarget *target, Field field)
{
    return target->draft.style.arrays & FIELD_BIT(field);
}

static bool write_records(const Writing *writing, size_t first, size_t count, Failure *failure)
{
    const Slice *slice = writing->slice;
    const Units *units = &writing->target->units;
    Record *records = allocate(count, sizeof *records);
    for (size_t i = 0; i < count; i++) {
        const Particle *particle = writing->particles[first + i];
        for (int axis = 0; axis < 3; axis++) {
            records[i].position[axis] = particle->body.position[axis] * units->length;
            records[i].velocity[axis] = particle->motion.velocity[axis] * units->velocity;
        }
        records[i].potential = (float)(particle->force.potential * units->potential);
        records[i].traits = slice->traits[first + i];
        records[i].label = slice->labels ? slice->labels[first + i] : slice->first + first + i;
    }
    bool ok = (!writing->gas ||
               gas_fill_records(gas_run(writing, first, count), writing->target, records, failure)) &&
              writer_put_records(writing->writer, slice->first + first, count, records, failure);
    free(records);
    return ok;
}

static bool write_accelerations(const Writing *writing, size_t first, size_t count, Failure *failure)
{
    double unit = writing->target->units.acceleration;
    float (*values)[3] = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const Gas *gas = writing->gas ? writing->gas[first + i] : nullptr;
        for (size_t axis = 0; axis < 3; axis++) {
            double gravity = writing->particles[first + i]->force.acceleration[axis];
            values[i][axis] = (float)((gas ? gravity + gas->acceleration[axis] : gravity) * unit);
        }
    }
    bool ok = writer_put_array(writing->writer, FIELD_ACCELERATION, writing->slice->first + first, count,
                               *values, failure);
    free(values);
    return ok;
}

static bool write_chunk(void *context, size_t first, size_t count, Failure *failure)
{
    const Writing *writing = context;
    return write_records(writing, first, count, failure) &&
           (!writing->gas ||
            gas_put_arrays(gas_run(writing, first, count), writing->target, writing->writer, failure)) &&
           slice_put_densities(writing->slice, &writing->target->draft, writing->writer, first, count,
                               failure) &&
           (!has_array(writing->target, FIELD_ACCELERATION) ||
            write_accelerations(writing, first, count, failure));
}

/* A value that is negligible in the solver's units may round to zero. */
static bool underflows(float size, double unit)
{
    return size >= FLT_EPSILON && size * unit < FLT_MIN;
}

static bool check_underflow(const Writing *writing, Failure *failure)
{
    const SnapshotTarget *target = writing->target;
    if (!underflows(FLT_EPSILON, fmin(target->units.potential, target->units.acceleration)))
        return true;
    for (size_t i = 0; i < writing->slice->count; i++) {
        const Force *force = &writing->particles[i]->force;
        bool loses_potential = underflows(-force->potential, target->units.potential);
        if (loses_potential || (has_array(target, FIELD_ACCELERATION) &&
                                underflows((float)sqrt(acceleration2(force)), target->units.acceleration)))
            return FAIL(failure,
                        "%s: the %s of particle %" PRIu64
                        " is too small for single precision; use other units",
                        target->draft.draft.path, loses_potential ? "potential" : "acceleration",
                        writing->slice->first + i);
    }
    return true;
}

bool slice_write(const Slice *slice, const SnapshotTarget *target, const Particle *const *particles,
                 const Gas *const *gas, Failure *failure)
{
    if (slice->count == 0)
        return true;
    Writing writing = {.slice = slice, .target = target, .particles = particles, .gas = gas};
    /* Gas keeps the smoothing lengths that its forces had. */
    for (size_t i = 0; gas && slice->notes && i < slice->count && gas[i]; i++)
        slice->notes[i].smoothing_length = (float)fmin(gas_value(gas[i], FIELD_SMOOTHING, target), FLT_MAX);
    if (!check_underflow(&writing, failure))
        return false;
    writing.writer = writer_begin(&target->draft, failure);
    return writing.writer &&
           writer_end(writing.writer, for_each_chunk(slice->count, write_chunk, &writing, failure), failure);
}
