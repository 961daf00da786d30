/* whimgrav info: describes a snapshot. */
#include "tools/census.h"
#include "tools/options.h"
#include "tools/tools.h"

#include <inttypes.h>
#include <stdio.h>

static void print_header(const SnapshotSource *source)
{
    const SnapshotHeader *header = &source->header;
    const Frame *frame = &header->frame;
    printf("File:      %s\n", source->path);
    printf("Format:    %s, %s", format_title(header->format), precision_name(header->precision));
    printf(source->hdf5.file_count > 1 ? ", in %" PRIu32 " files\n" : "\n", source->hdf5.file_count);
    if (format_holds_frame(header->format))
        print_frame(source);
    if (frame->periodic)
        print_box(frame->box);
    if (frame->comoving)
        printf("Time:      a = %.10g, z = %.7g\n", header->time, 1 / header->time - 1);
    else
        printf("Time:      %.10g\n", header->time);
    printf("Particles: %" PRIu64 " (%" PRIu64 " gas, %" PRIu64 " dark, %" PRIu64 " star)\n",
           snapshot_count(header), header->counts[FAMILY_GAS], header->counts[FAMILY_DARK],
           header->counts[FAMILY_STAR]);
    if (source->lacks_softening)
        printf("Note:      some softening lengths are missing, so a run needs dSoft\n");
    if (source->lacks_temperature)
        printf("Note:      the gas has no temperatures or energies, so a run needs bDoGas = 0\n");
}

static void print_interval(const char *title, Interval interval)
{
    printf("  %-18s%.7g", title, interval.low);
    if (interval.high > interval.low)
        printf(" to %.7g", interval.high);
    printf("\n");
}

static void print_mean(const char *title, const double sums[3], double mass)
{
    if (mass > 0)
        printf("  %-18s%.7g %.7g %.7g\n", title, sums[0] / mass, sums[1] / mass, sums[2] / mass);
}

static void print_census(const char *name, const Census *census)
{
    printf("\n%s\n  %-18s%.7g\n", name, "total mass", census->mass);
    print_interval("particle mass", census->masses);
    print_interval("softening", census->softenings);
    for (int axis = 0; axis < 3; axis++)
        print_interval((const char[]){(char)('x' + axis), '\0'}, census->positions[axis]);
    print_mean("centre of mass", census->moment, census->mass);
    print_mean("mean velocity", census->momentum, census->mass);
    printf("  %-18s%.7g\n", "kinetic energy", census->kinetic_energy);
}

static bool print_particles(const SnapshotSource *source, Failure *failure)
{
    Census censuses[FAMILY_COUNT + 1];
    if (!census_take(source, censuses, failure))
        return false;
    int families = 0;
    for (Family family = 0; family < FAMILY_COUNT; family++)
        if (source->header.counts[family]) {
            print_census(family_names[family], &censuses[family]);
            if (family == FAMILY_GAS) {
                print_interval("density", censuses[family].densities);
                print_interval("temperature", censuses[family].temperatures);
            }
            families++;
        }
    if (families > 1)
        print_census("all", &censuses[FAMILY_COUNT]);
    return true;
}

bool info_main(int argc, char **argv, Failure *failure)
{
    bool header_only = false;
    const Option options[] = {{"--header", NULL, "read only the header", .flag = &header_only}, {0}};
    const Usage usage = {"info",
                         "[--header] SNAPSHOT ...",
                         "Describes snapshots, and checks every particle as a run would.\n",
                         .options = options,
                         .least_operands = 1,
                         .most_operands = INT_MAX};
    Arguments arguments;
    if (!options_parse(&usage, argc, argv, &arguments, failure))
        return false;
    for (int i = 0; i < arguments.operand_count; i++) {
        SnapshotSource source;
        if (!snapshot_open(&source, arguments.operands[i], failure))
            return false;
        printf("%s", i ? "\n" : "");
        print_header(&source);
        if (!header_only && !print_particles(&source, failure))
            return false;
    }
    return true;
}
