/* Starts ranks on this host. The rest of whimrun knows a rank by its three streams and its exit status. */
#ifndef WHIM_LAUNCHER_SPAWN_H
#define WHIM_LAUNCHER_SPAWN_H

#include "launcher/options.h"

#include <sys/types.h>

/* The descriptors are non-blocking and belong to the caller. */
typedef struct {
    pid_t pid;
    int stdout_fd, stderr_fd, control_fd;
} RankProcess;

/* Sets the environment and the limits that all ranks inherit. */
void spawn_prepare(const Options *options);
/* If the rank cannot start, says why and exits, with a shell's status for a bad program. */
RankProcess spawn_rank(const Options *options, int rank);

#endif
