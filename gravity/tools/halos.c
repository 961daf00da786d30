/* whimgrav halos: a friends-of-friends catalogue. */
#include "halos/tables.h"
#include "sim/analysis.h"
#include "tools/options.h"
#include "tools/tools.h"

#include <inttypes.h>
#include <stdio.h>

enum { PIECES_PER_PROCESS = 8 };
typedef enum { OUTPUT_HALOS, OUTPUT_MASS_FUNCTION, OUTPUT_GROUPS, OUTPUT_COUNT } Output;

typedef struct {
    const char *prefix;
    double spacings, length, box; /* NAN unless given */
    uint64_t least_members;
    bool binary, overwrites, prints_timings;
    SnapshotSource input;
    char paths[OUTPUT_COUNT][PATH_MAX];
    double last_timed;
} Job;

static void print_timing(Job *job, const char *kind)
{
    double now = whim_seconds();
    if (job->prints_timings)
        printf("timing %s seconds=%.6f\n", kind, now - job->last_timed);
    job->last_timed = now;
}

static bool name_outputs(Job *job, Failure *failure)
{
    static const char *const suffixes[OUTPUT_COUNT] = {".halos", ".hmf", ".grp"};
    char prefix[PATH_MAX];
    int length = snprintf(prefix, sizeof prefix, "%s", job->prefix ? job->prefix : job->input.path);
    /* A snapshot may be a folder, and a shell completes its name with a slash. */
    while (!job->prefix && length > 1 && prefix[length - 1] == '/')
        prefix[--length] = '\0';
    for (Output output = 0; output < OUTPUT_COUNT; output++) {
        char *path = job->paths[output];
        if (snprintf(path, PATH_MAX, "%s%s", prefix, suffixes[output]) >= PATH_MAX)
            return FAIL(failure, "%.60s...: the name is too long", path);
        if (!check_output(path, job->input.path, job->overwrites, failure) || !draft_probe(path, failure))
            return false;
    }
    return true;
}

static bool load(Job *job, System *system, Provenance *provenance, Failure *failure)
{
    const SnapshotHeader *header = &job->input.header;
    double box = !isnan(job->box) ? job->box : header->frame.periodic ? header->frame.box[0] : 0;
    if (isnan(job->box) && !box_is_cube(header->frame.box))
        return FAIL(failure, "%s: its periodic box is no cube; --box 0 takes it as open", job->input.path);
    system->period = box;
    job->input.replaces_softening = true; /* with 0: it has no bearing here, but would on the units */
    if (!system_load(system, &job->input, failure))
        return false;
    Tally bounds = system_drift(system, (EngineDrift){.ends_big_step = true});
    *provenance = (Provenance){.time = header->time,
                               .box = box,
                               .linking_length = job->length,
                               .volume = 1,
                               .particles = snapshot_count(header),
                               .least_members = job->least_members,
                               .units = system->units};
    for (int axis = 0; axis < 3; axis++)
        provenance->volume *=
            box > 0 ? box : fmax(bounds.high[axis] - bounds.low[axis], 0) * system->units.length;
    if (isnan(job->length))
        provenance->linking_length = (isnan(job->spacings) ? 0.2 : job->spacings) *
                                     cbrt(provenance->volume / (double)GREATER(provenance->particles, 1));
    if (!isnormal(provenance->linking_length))
        return FAIL(failure,
                    "%s: the particles fill a volume of %g, and so have no mean spacing; give --length",
                    job->input.path, provenance->volume);
    system_decompose(system, &bounds, false);
    return true;
}

static void print_catalogue(const Catalogue *catalogue, const Provenance *provenance)
{
    uint64_t members = 0, spanning = 0;
    for (const Halo *halo = catalogue->halos; halo < catalogue->halos + catalogue->count; halo++) {
        members += halo->members;
        spanning += spans_box(halo);
    }
    if (provenance->box > 0)
        printf("Box:       periodic, with side %g\n", provenance->box);
    else
        printf("Box:       open; give --box for a periodic one\n");
    printf("Linking:   %g\n", provenance->linking_length);
    printf("Halos:     %zu of at least %" PRIu64 " members, with %" PRIu64 " of the %" PRIu64 " particles\n",
           catalogue->count, provenance->least_members, members, provenance->particles);
    if (spanning > 0)
        printf("Note:      %" PRIu64 " of them span the box, and have no true centre or radius\n", spanning);
}

static bool find_halos(Job *job, System *system, Failure *failure)
{
    Provenance provenance;
    if (!load(job, system, &provenance, failure))
        return false;
    print_timing(job, "read");
    Catalogue catalogue = system_find_halos(
        system, provenance.particles, provenance.linking_length / system->units.length, job->least_members);
    print_timing(job, "link");
    print_catalogue(&catalogue, &provenance);
    ArrayLayout layout = {.particles = provenance.particles,
                          .components = 1,
                          .binary = job->binary,
                          .little_endian = job->input.header.format == FORMAT_NATIVE,
                          .largest_whole = GREATER(catalogue.count, 1)};
    /* The catalogue comes last, so whoever sees it finds the others too. */
    bool ok = system_write_halo_numbers(system, job->paths[OUTPUT_GROUPS], &layout, failure) &&
              write_mass_function(job->paths[OUTPUT_MASS_FUNCTION], &catalogue, &provenance, failure) &&
              write_halo_table(job->paths[OUTPUT_HALOS], &catalogue, &provenance, failure);
    print_timing(job, "write");
    for (Output output = 0; ok && output < OUTPUT_COUNT; output++)
        printf("Wrote %s\n", job->paths[output]);
    catalogue_free(&catalogue);
    return ok;
}

bool halos_main(int argc, char **argv, Failure *failure)
{
    Job job = {.spacings = NAN, .length = NAN, .box = NAN, .least_members = 20, .last_timed = whim_seconds()};
    const Option options[] = {
        {"-o", "PREFIX", "of the outputs (default: the snapshot's name)", .text = &job.prefix},
        {"-b", "SPACINGS", "the linking length, in mean spacings of the particles (default 0.2)",
         .number = &job.spacings, .most = DBL_MAX, .above_least = true},
        {"--length", "LENGTH", "the linking length itself", .number = &job.length, .most = DBL_MAX,
         .above_least = true},
        {"--members", "N", "the fewest that make a halo (default 20)", .count = &job.least_members,
         .least = 1, .most = DBL_MAX},
        {"--box", "SIDE", "of a periodic box; 0 for none (default: as the file says; tipsy cannot)",
         .number = &job.box, .most = DBL_MAX},
        {"--binary", nullptr, "write the .grp array in binary", .flag = &job.binary},
        {"--overwrite", nullptr, "replace the outputs if they exist", .flag = &job.overwrites},
        {"--timings", nullptr, "print where the time went", .flag = &job.prints_timings},
        {}};
    const Usage usage = {
        "halos",
        "[OPTIONS] SNAPSHOT",
        "Finds friends-of-friends halos. Writes their catalogue (.halos), their cumulative mass\n"
        "function (.hmf) and each particle's halo (.grp).\n",
        .options = options,
        .least_operands = 1,
        .most_operands = 1};
    Arguments arguments;
    if (!options_parse(&usage, argc, argv, &arguments, failure))
        return false;
    if (arguments.helped)
        return true;
    if (!isnan(job.spacings) && !isnan(job.length))
        return FAIL(failure, "-b and --length both set the linking length; give one");
    if (!snapshot_open(&job.input, arguments.operands[0], failure) || !name_outputs(&job, failure))
        return false;
    System system;
    int64_t piece_count = LESSER(PIECES_PER_PROCESS * (int64_t)whim_rank_count(), MOST_PIECES);
    bool ok = system_start(&system, DEVICE_CPU, LOOSEST_TOLERANCE, piece_count,
                           snapshot_count(&job.input.header), failure) &&
              find_halos(&job, &system, failure);
    system_free(&system);
    return ok;
}
