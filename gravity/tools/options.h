/* A tool's command line, described by a table from which its help is printed too. */
#ifndef GRAVITY_TOOLS_OPTIONS_H
#define GRAVITY_TOOLS_OPTIONS_H

#include "io/failure.h"

#include <stdint.h>

/* Exactly one of the pointers is set. What it points at holds the default. */
typedef struct {
    const char *name;        /* "-n" or "--seed" */
    const char *placeholder; /* for the value in the help; NULL for a flag */
    const char *help;
    bool *flag;
    const char **text;
    uint64_t *count;            /* up to 2^53 */
    double *number;             /* finite */
    double *point;              /* three numbers with commas between */
    int *choice;                /* an index into the placeholder, which looks like "x|y|z" */
    double least, most;         /* of a count or number, unless both are 0 */
    bool above_least, required; /* above_least: `least` itself is refused */
} Option;

typedef struct {
    const char *command;   /* "info", "ic plummer" */
    const char *synopsis;  /* what follows the command */
    const char *summary;   /* whole lines */
    const Option *options; /* ends with one that has no name */
    int least_operands, most_operands;
    const Option *more_options; /* a second table, or NULL */
} Usage;

typedef struct {
    bool helped; /* --help was given and answered, and nothing is left to do */
    char **operands;
    int operand_count;
} Arguments;

/* argv[0] is the command's last word. Reorders argv. */
bool options_parse(const Usage *usage, int argc, char **argv, Arguments *arguments, Failure *failure);

/* Refuses to replace `input`, which may be NULL, and anything else that exists unless `overwrites`. */
bool check_output(const char *path, const char *input, bool overwrites, Failure *failure);

#endif
