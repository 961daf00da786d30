/* The snapshot that a tool writes, as its command line describes it. */
#ifndef GRAVITY_TOOLS_DESTINATION_H
#define GRAVITY_TOOLS_DESTINATION_H

#include "io/snapshot.h"
#include "tools/options.h"

typedef struct {
    const char *path, *format, *precision; /* NULL unless given */
    bool overwrites;
    OutputStyle style;
    /* The snapshot has units or a box. Unless its format holds those, they go into PATH.param. */
    bool has_frame;
    const char *suggestions; /* more lines for that file, or NULL */
    bool needs_suggestions;  /* so the file is written with any format */
} Destination;

/* Rows for a table of options. */
#define DESTINATION_OPTIONS(destination)                                                              \
    {"--format", "NAME", "tipsy (default), native, nchilada, gadget (default for *.hdf5) or swift",   \
     .text = &(destination)->format},                                                                 \
        {"--precision", "NAME", "single, positions (only those double) or double",                    \
         .text = &(destination)->precision},                                                          \
    {                                                                                                 \
        "--overwrite", nullptr, "replace the output if it exists", .flag = &(destination)->overwrites \
    }

/* Completes the style, and checks that no file would be lost. The precision defaults to that of the input, or
 * to single if `input` is NULL. */
bool destination_resolve(Destination *destination, const SnapshotSource *input, Failure *failure);
/* Writes the parameter file, if one is due. */
bool destination_describe(const Destination *destination, const Frame *frame, Failure *failure);

#endif
