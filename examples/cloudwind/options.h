#ifndef CLOUDWIND_OPTIONS_H
#define CLOUDWIND_OPTIONS_H

#include "block.h"

typedef struct {
    Setup setup;
    int64_t blocks[3];
    int64_t longest; /* the cells along the longest edge, whose length is 1 */
    double time;
    int64_t steps;
    const char *output;
} Options;

/* Ends the job if the command line is wrong. Returns false if it only asked for help. */
bool read_options(int argc, char **argv, Options *options);

#endif
