/* whimrun's command line. */
#ifndef WHIM_LAUNCHER_OPTIONS_H
#define WHIM_LAUNCHER_OPTIONS_H

typedef struct {
    int processes;
    int threads;           /* 0 if not given */
    const char *transport; /* NULL if not given */
    const char *chaos;     /* NULL if not given */
    char **command;        /* the program and its arguments, ending in NULL */
} Options;

/* The result points into `argv`, which is rearranged. Exits on --help and --version, and with status 2 on a
 * mistake. */
Options options_parse(int argc, char **argv);

#endif
