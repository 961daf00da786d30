/* whimrun's command line. */
#ifndef WHIM_LAUNCHER_OPTIONS_H
#define WHIM_LAUNCHER_OPTIONS_H

#include "launcher/command.h"

typedef struct {
    int processes;
    int threads;           /* 0 if not given */
    const char *transport; /* NULL if not given */
    const char *chaos;     /* NULL if not given */
    const char *pin;       /* NULL if not given */
    int join_timeout;      /* seconds */
    int grace;             /* seconds */
    char **command;        /* the program and its arguments, ending in NULL */

    const char *hostfile;     /* NULL for a job on this host */
    const char *remote_shell; /* NULL if not given */
    int host_timeout;         /* seconds; 0 if not given */
    bool local;               /* ++local, which cancels the host file */
} Options;

/* The result points into `argv`, which is rearranged. Exits on --help and --version, and with status 2 on a
 * mistake. */
Options options_parse(int argc, char **argv);
/* The number from 1 to 65536 that `text` spells, or 0. */
int options_count(const char *text);

#endif
