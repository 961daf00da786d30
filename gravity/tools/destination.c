#include "tools/destination.h"

#include "math/portable.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool resolve_precision(Destination *destination, Failure *failure)
{
    static const char *const names[] = {"single", "positions", "double"};
    for (Precision precision = PRECISION_SINGLE; precision <= PRECISION_DOUBLE; precision++)
        if (strcasecmp(destination->precision, names[precision]) == 0) {
            destination->style.precision = precision;
            return true;
        }
    return FAIL(failure, "--precision is '%s', but must be single, positions or double",
                destination->precision);
}

static const char parameters_suffix[] = ".param";

static bool needs_parameters(const Destination *destination)
{
    return destination->needs_suggestions ||
           (destination->has_frame && !format_holds_frame(destination->style.format));
}

bool destination_resolve(Destination *destination, const SnapshotSource *input, Failure *failure)
{
    OutputStyle *style = &destination->style;
    style->precision = input ? input->header.precision : PRECISION_SINGLE;
    const char *ending = strrchr(destination->path, '.');
    if (ending && (strcasecmp(ending, ".hdf5") == 0 || strcasecmp(ending, ".h5") == 0))
        style->format = FORMAT_GADGET;
    if (*destination->path == '\0' || destination->path[strlen(destination->path) - 1] == '/')
        return FAIL(failure, "the output's name, '%s', must not be empty or end in a slash",
                    destination->path);
    if ((destination->format && !format_named(destination->format, "--format", &style->format, failure)) ||
        (destination->precision && !resolve_precision(destination, failure)))
        return false;
    const char *suffixes[MOST_SUFFIXES + 1];
    size_t count = snapshot_suffixes(style, suffixes);
    if (needs_parameters(destination))
        suffixes[count++] = parameters_suffix;
    for (size_t i = 0; i < count; i++) {
        char path[PATH_MAX];
        /* The snapshot's own name is just as the user gave it. */
        if (snprintf(path, sizeof path, "%s%s", destination->path, i ? suffixes[i] : "") >= PATH_MAX)
            return FAIL(failure, "%.60s...: the name is too long", path);
        if (!check_output(path, input ? input->path : nullptr, destination->overwrites, failure))
            return false;
    }
    return draft_probe(destination->path, failure);
}

bool destination_describe(const Destination *destination, const Frame *frame, Failure *failure)
{
    if (!needs_parameters(destination))
        return true;
    const char *name = basename(destination->path);
    /* A line break would start another parameter. */
    int length = (int)LESSER(strcspn(name, "\r\n"), NAME_MAX);
    const char *quote = !strpbrk(name, "#'\" \t") ? "" : strchr(name, '"') ? "'" : "\"";
    char text[2 * NAME_MAX + 1024];
    int size = sprintf(text, "achInFile = %s%.*s%s\nachOutName = %s%.*s%s\n", quote, length, name, quote,
                       quote, length, name, quote);
    FrameParameter parameters[MOST_FRAME_PARAMETERS];
    int count = frame_parameters(frame, parameters);
    for (int i = 0; i < count; i++)
        size += sprintf(text + size, "%s = %.15g\n", parameters[i].name, parameters[i].value);
    size += sprintf(text + size, "%s", destination->suggestions ? destination->suggestions : "");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", destination->path, parameters_suffix);
    if (!file_save(path, text, (size_t)size, failure))
        return false;
    printf("Wrote %s\n", path);
    return true;
}
