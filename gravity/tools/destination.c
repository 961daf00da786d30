#include "tools/destination.h"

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

bool destination_resolve(Destination *destination, const SnapshotSource *input, Failure *failure)
{
    OutputStyle *style = &destination->style;
    style->precision = input ? input->header.precision : PRECISION_SINGLE;
    if ((destination->format && !format_named(destination->format, "--format", &style->format, failure)) ||
        (destination->precision && !resolve_precision(destination, failure)))
        return false;
    const char *suffixes[MOST_SUFFIXES];
    size_t count = snapshot_suffixes(style, suffixes);
    for (size_t i = 0; i < count; i++) {
        char path[PATH_MAX];
        /* The snapshot's own name is just as the user gave it. */
        if (snprintf(path, sizeof path, "%s%s", destination->path, i ? suffixes[i] : "") >= PATH_MAX)
            return FAIL(failure, "%.60s...: the name is too long", path);
        if (!check_output(path, input ? input->path : nullptr, destination->overwrites, failure))
            return false;
    }
    return true;
}
