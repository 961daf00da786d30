#include "domain/slice.h"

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
    free(slice->traits);
    slice->traits = NULL;
}

void slice_pack(WhimPacker *packer, Slice *slice)
{
    whim_pack(packer, slice->first);
    whim_pack(packer, slice->count);
    whim_pack(packer, slice->stride);
    whim_pack_array(packer, slice->traits, slice->count);
}

typedef struct {
    Slice *slice;
    const SnapshotSource *source;
    Particle *particles;
    File file;
} Reading;

static Particle particle_from(const TipsyRecord *record, uint64_t id)
{
    Particle particle = {.body = {.mass = record->traits.mass, .softening = record->traits.softening},
                         .motion = {.id = id}};
    memcpy(particle.body.position, record->position, sizeof record->position);
    memcpy(particle.motion.velocity, record->velocity, sizeof record->velocity);
    return particle;
}

static bool read_chunk(void *context, size_t first, size_t count, Failure *failure)
{
    const Reading *reading = context;
    uint64_t first_id = reading->slice->first + first;
    TipsyRecord *records = allocate(count, sizeof *records);
    bool ok = tipsy_read(&reading->file, &reading->source->header, first_id, count, records, failure);
    for (size_t i = 0; ok && i < count; i++) {
        if (reading->source->replaces_softening)
            records[i].traits.softening = reading->source->softening;
        reading->slice->traits[first + i] = records[i].traits;
        reading->particles[first + i] = particle_from(&records[i], first_id + i);
    }
    free(records);
    return ok;
}

bool slice_read(Slice *slice, const SnapshotSource *source, Particle *particles, Failure *failure)
{
    if (slice->count == 0)
        return true;
    Reading reading = {.slice = slice, .source = source, .particles = particles};
    uint64_t size;
    if (!file_open(&reading.file, source->path, &size, failure))
        return false;
    slice->traits = allocate(slice->count, sizeof *slice->traits);
    bool ok = for_each_chunk(slice->count, read_chunk, &reading, failure);
    return file_close(&reading.file, ok, failure);
}

typedef struct {
    const Slice *slice;
    const SnapshotTarget *target;
    const Particle *const *particles;
    File file;
} Writing;

static bool write_records(void *context, size_t first, size_t count, Failure *failure)
{
    const Writing *writing = context;
    const Units *units = &writing->target->units;
    TipsyRecord *records = allocate(count, sizeof *records);
    for (size_t i = 0; i < count; i++) {
        const Particle *particle = writing->particles[first + i];
        for (int axis = 0; axis < 3; axis++) {
            records[i].position[axis] = particle->body.position[axis] * units->length;
            records[i].velocity[axis] = particle->motion.velocity[axis] * units->velocity;
        }
        records[i].potential = (float)(particle->force.potential * units->potential);
        records[i].traits = writing->slice->traits[first + i];
    }
    bool ok = tipsy_write(&writing->file, &writing->target->header, writing->slice->first + first, count,
                          records, failure);
    free(records);
    return ok;
}

static bool write_accelerations(void *context, size_t first, size_t count, Failure *failure)
{
    const Writing *writing = context;
    double unit = writing->target->units.acceleration;
    float *values = allocate(3 * count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        for (size_t axis = 0; axis < 3; axis++)
            values[3 * i + axis] = (float)(writing->particles[first + i]->force.acceleration[axis] * unit);
    bool ok = array_write(&writing->file, &writing->target->acceleration_layout,
                          writing->slice->first + first, count, values, failure);
    free(values);
    return ok;
}

static bool write_draft(Writing *writing, const Draft *draft, ChunkWork *write_chunk, Failure *failure)
{
    if (!draft_open(draft, &writing->file, failure))
        return false;
    bool ok = for_each_chunk(writing->slice->count, write_chunk, writing, failure);
    return file_close(&writing->file, ok, failure);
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
        if (loses_potential || (target->has_accelerations &&
                                underflows((float)sqrt(acceleration2(force)), target->units.acceleration)))
            return FAIL(failure,
                        "%s: the %s of particle %" PRIu64
                        " is too small for single precision; use other units",
                        target->records.path, loses_potential ? "potential" : "acceleration",
                        writing->slice->first + i);
    }
    return true;
}

bool slice_write(const Slice *slice, const SnapshotTarget *target, const Particle *const *particles,
                 Failure *failure)
{
    if (slice->count == 0)
        return true;
    Writing writing = {.slice = slice, .target = target, .particles = particles};
    return check_underflow(&writing, failure) &&
           write_draft(&writing, &target->records, write_records, failure) &&
           (!target->has_accelerations ||
            write_draft(&writing, &target->accelerations, write_accelerations, failure));
}
