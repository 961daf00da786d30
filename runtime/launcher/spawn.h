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

typedef struct {
    int status;     /* as a shell gives it */
    char text[128]; /* completes the sentence "it ..." */
} Ending;

/* Sets the environment and the limits that all ranks inherit. */
void spawn_prepare(const Options *options);
/* If the rank cannot start, says why and exits, with a shell's status for a bad program. */
RankProcess spawn_rank(char **command, int rank);
/* Sends SIGTERM to each process that is not 0. */
void spawn_terminate(const pid_t *pids, int count);
Ending spawn_describe_ending(int wait_status);

#endif
