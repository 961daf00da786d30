/* whimtest's command line. */
#ifndef WHIM_HARNESS_OPTIONS_H
#define WHIM_HARNESS_OPTIONS_H

#include "harness/capture.h"
#include "harness/matrix.h"
#include "launcher/command.h"

typedef enum { ANY_OUTPUT, SAME_OUTPUT, SAME_LINES } OutputRule;

typedef struct {
    Matrix matrix;
    Setting *runs;
    size_t run_count;
    double deadline; /* seconds for each run */
    OutputRule output_rule;
    const char *expected_path; /* NULL if not given */
    Captured expected;         /* what that file holds */
    bool fail_fast;
    const char *junit_path; /* NULL if not given */
    char **command;         /* the program and its arguments, ending in NULL */
} Options;

/* The result points into `argv`. Exits on --help and --version, and with USAGE_STATUS on a mistake. */
void options_parse(Options *options, int argc, char **argv);
void options_free(Options *options);

#endif
