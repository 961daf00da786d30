/* whimgrav convert: rewrites a snapshot in another format, precision or units. */
#include "io/array.h"
#include "io/memory.h"
#include "sim/agreement.h"
#include "sim/param_file.h"
#include "tools/census.h"
#include "tools/destination.h"
#include "tools/tools.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    SnapshotSource input;
    Destination destination;
    uint64_t *labels; /* from a tipsy input's array, or NULL */
    Writer *writer;
} Conversion;

typedef struct {
    char text[PATH_MAX + 8];
} Beside;

/* Returns whether the file exists. */
static bool find_beside(const SnapshotSource *input, const char *suffix, Beside *path)
{
    snprintf(path->text, sizeof path->text, "%s%s", input->path, suffix);
    return !format_holds_frame(input->header.format) && access(path->text, F_OK) == 0;
}

static bool pass_on(void *context, uint64_t first, size_t count, Record *records, Failure *failure)
{
    const Conversion *conversion = context;
    for (size_t i = 0; conversion->labels && i < count; i++)
        records[i].label = conversion->labels[first + i];
    return writer_put_records(conversion->writer, first, count, records, failure);
}

static bool copy_particles(void *context, Writer *writer, Failure *failure)
{
    Conversion *conversion = context;
    conversion->writer = writer;
    return snapshot_read(&conversion->input, 0, snapshot_count(&conversion->input.header), pass_on,
                         conversion, failure);
}

static bool measure_reach(const SnapshotSource *input, double *reach, Failure *failure)
{
    Census censuses[FAMILY_COUNT + 1];
    if (!census_take(input, censuses, failure))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        Interval all = censuses[FAMILY_COUNT].positions[axis];
        *reach = fmax(*reach, fmax(-all.low, all.high));
    }
    return true;
}

static bool convert(Conversion *conversion, Failure *failure)
{
    const SnapshotSource *input = &conversion->input;
    Destination *destination = &conversion->destination;
    SnapshotHeader header = input->header;
    Beside labels;
    bool reads_labels = !header.has_labels && find_beside(input, ".iord", &labels);
    header.has_labels |= reads_labels;
    destination->style.arrays = header.has_labels ? FIELD_BIT(FIELD_LABEL) : 0;
    destination->has_frame = header.frame.kiloparsecs > 0 || header.frame.periodic || header.frame.comoving;
    if (!destination_resolve(destination, input, failure) ||
        !snapshot_check(&header, &destination->style, failure))
        return false;
    if (reads_labels) {
        conversion->labels = allocate(snapshot_count(&header), sizeof *conversion->labels);
        if (!array_read_whole(labels.text, snapshot_count(&header), conversion->labels, failure))
            return false;
    }
    if ((snapshot_needs_reach(&header, &destination->style) &&
         !measure_reach(input, &header.reach, failure)) ||
        !snapshot_write(destination->path, &header, &destination->style, copy_particles, conversion, failure))
        return false;
    printf("Wrote %s: %" PRIu64 " particles as %s\n", destination->path, snapshot_count(&header),
           format_title(destination->style.format));
    if (format_holds_frame(destination->style.format) && header.frame.kiloparsecs == 0)
        printf("Note: without dKpcUnit, dMsolUnit and bComove, the units are taken as 1 kpc and 1e10 solar "
               "masses; give the run's with --param FILE\n");
    return destination_describe(destination, &header.frame, failure);
}

static bool take_settings(Params *params, char **words, int count, Failure *failure)
{
    for (int i = 0; i < count; i++) {
        char *equals = strchr(words[i], '=');
        if (!equals)
            return FAIL(failure, "unexpected argument '%s'; see whimgrav convert --help", words[i]);
        *equals = '\0';
        if (!params_set(params, words[i], equals + 1, ORIGIN_COMMAND_LINE, failure))
            return false;
    }
    return true;
}

static bool open_input(SnapshotSource *input, const char *path, const char *param_path, Params *params,
                       Failure *failure)
{
    if (!snapshot_open(input, path, failure))
        return false;
    Beside beside;
    if (!param_path && find_beside(input, ".param", &beside)) {
        param_path = beside.text;
        printf("Using %s\n", param_path);
    }
    if ((param_path && !param_file_read(params, param_path, failure)) ||
        !agree_on_input(input, params, failure))
        return false;
    if (format_holds_frame(input->header.format))
        print_frame(input);
    return true;
}

bool convert_main(int argc, char **argv, Failure *failure)
{
    Conversion conversion = {};
    Destination *destination = &conversion.destination;
    const char *param_path = nullptr;
    const Option options[] = {
        {"--param", "FILE", "a run's parameters (default INPUT.param, if it exists)", .text = &param_path},
        {"--binary", nullptr, "write OUTPUT.iord in binary, not as text",
         .flag = &destination->style.binary_arrays},
        DESTINATION_OPTIONS(destination),
        {},
    };
    const Usage usage = {
        "convert",
        "INPUT OUTPUT [OPTION ...] [name=value ...]",
        "Rewrites a snapshot in another format, by default in the input's precision. Parameters give\n"
        "what the input lacks: dKpcUnit, dMsolUnit, dSoft, the box and the cosmology.\n",
        .options = options,
        .least_operands = 2,
        .most_operands = INT_MAX};
    Arguments arguments;
    if (!options_parse(&usage, argc, argv, &arguments, failure))
        return false;
    if (arguments.helped)
        return true;
    destination->path = arguments.operands[1];
    Params *params = params_create();
    bool ok = take_settings(params, arguments.operands + 2, arguments.operand_count - 2, failure) &&
              open_input(&conversion.input, arguments.operands[0], param_path, params, failure) &&
              convert(&conversion, failure);
    params_destroy(params);
    free(conversion.labels);
    return ok;
}
