#include "ic/generator.h"

#include "io/chunks.h"
#include "io/memory.h"
#include "math/portable.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

bool generator_parse(Generator *generator, const Usage *usage, int argc, char **argv, Failure *failure)
{
    generator->seed = 1;
    generator->softening = -1;
    Destination *destination = &generator->destination;
    const Option shared[] = {
        {"-o", "FILE", "the snapshot to write", .text = &destination->path, .required = true},
        {"--seed", "S", "the same seed gives the same file (default 1)", .count = &generator->seed},
        {"--soft", "EPS", "the softening length, in the file's units", .number = &generator->softening,
         .most = FLT_MAX},
        DESTINATION_OPTIONS(destination),
        {},
    };
    Usage whole = *usage;
    whole.more_options = shared;
    Arguments arguments;
    if (!options_parse(&whole, argc, argv, &arguments, failure))
        return false;
    generator->helped = arguments.helped;
    return arguments.helped || destination_resolve(destination, nullptr, failure);
}

/* Sums weighted by mass, or their means. */
typedef struct {
    double mass, position[3], velocity[3];
    double reach; /* the largest coordinate */
} Centre;

typedef struct {
    const Generator *generator;
    Centre *chunk_sums;
    Centre centre;
    Writer *writer;
} Generating;

static void centre_add(Centre *sum, double mass, double weight, const double *position,
                       const double *velocity)
{
    sum->mass += mass;
    for (int axis = 0; axis < 3; axis++) {
        sum->position[axis] += weight * position[axis];
        sum->velocity[axis] += weight * velocity[axis];
    }
}

static bool sum_chunk(void *context, size_t first, size_t count, Failure *)
{
    const Generating *generating = context;
    Centre sum = {};
    for (size_t id = first; id < first + count; id++) {
        Record record = {};
        generating->generator->draw(generating->generator->model, id, &record);
        centre_add(&sum, record.traits.mass, record.traits.mass, record.position, record.velocity);
        for (int axis = 0; axis < 3; axis++)
            sum.reach = GREATER(sum.reach, fabs(record.position[axis]));
    }
    generating->chunk_sums[first / CHUNK_RECORDS] = sum;
    return true;
}

/* Drawing each particle twice costs less than holding them all. */
static void survey(Generating *generating, SnapshotHeader *header)
{
    size_t count = snapshot_count(header);
    Centre *sums = generating->chunk_sums = allocate(chunk_count(count), sizeof *sums);
    for_each_chunk(count, sum_chunk, generating, nullptr);
    Centre sum = {};
    for (size_t chunk = 0; chunk < chunk_count(count); chunk++) {
        centre_add(&sum, sums[chunk].mass, 1, sums[chunk].position, sums[chunk].velocity);
        sum.reach = fmax(sum.reach, sums[chunk].reach);
    }
    if (generating->generator->is_centred && sum.mass > 0)
        centre_add(&generating->centre, sum.mass, 1 / sum.mass, sum.position, sum.velocity);
    for (int axis = 0; axis < 3; axis++)
        header->reach = fmax(header->reach, sum.reach + fabs(generating->centre.position[axis]));
    free(sums);
}

static bool write_chunk(void *context, size_t first, size_t count, Failure *failure)
{
    const Generating *generating = context;
    const Generator *generator = generating->generator;
    Record *records = allocate(count, sizeof *records);
    for (size_t i = 0; i < count; i++) {
        generator->draw(generator->model, first + i, &records[i]);
        records[i].label = first + i;
        records[i].traits.softening = (float)generator->softening;
        for (int axis = 0; axis < 3; axis++) {
            records[i].position[axis] -= generating->centre.position[axis];
            records[i].velocity[axis] -= generating->centre.velocity[axis];
        }
    }
    bool ok = writer_put_records(generating->writer, first, count, records, failure);
    free(records);
    return ok;
}

static bool fill(void *context, Writer *writer, Failure *failure)
{
    Generating *generating = context;
    generating->writer = writer;
    return for_each_chunk(snapshot_count(&generating->generator->header), write_chunk, generating, failure);
}

bool generator_write(Generator *generator, const char *title, double softening, Failure *failure)
{
    const Destination *destination = &generator->destination;
    if (generator->softening < 0)
        generator->softening = softening;
    Generating generating = {.generator = generator};
    if (generator->is_centred || snapshot_needs_reach(&generator->header, &destination->style))
        survey(&generating, &generator->header);
    if (!snapshot_write(destination->path, &generator->header, &destination->style, fill, &generating,
                        failure))
        return false;
    printf("Wrote %s: %s of %" PRIu64 " particles with softening %g\n", destination->path, title,
           snapshot_count(&generator->header), generator->softening);
    return destination_describe(destination, &generator->header.frame, failure);
}
