/* The snapshot that a tool writes, as its command line describes it. */
#ifndef GRAVITY_TOOLS_DESTINATION_H
#define GRAVITY_TOOLS_DESTINATION_H

#include "io/snapshot.h"
#include "tools/options.h"

typedef struct {
    const char *path, *format, *precision; /* NULL unless given */
    bool overwrites;
    OutputStyle style;
} Destination;

/* Rows for a table of options. */
#define DESTINATION_OPTIONS(destination)                                                              \
    {"--format", "NAME", "tipsy (default) or native", .text = &(destination)->format},                \
        {"--precision", "NAME", "single, positions (only those double) or double",                    \
         .text = &(destination)->precision},                                                          \
    {                                                                                                 \
        "--overwrite", nullptr, "replace the output if it exists", .flag = &(destination)->overwrites \
    }

/* Completes the style, and checks that no file would be lost. The precision defaults to that of the input, or
 * to single if `input` is NULL. */
bool destination_resolve(Destination *destination, const SnapshotSource *input, Failure *failure);

#endif
