/* Starts the launcher's own processes in a job on several hosts, and words what they are told. */
#ifndef WHIM_LAUNCHER_REMOTE_SHELL_H
#define WHIM_LAUNCHER_REMOTE_SHELL_H

#include <event2/buffer.h>
#include <sys/types.h>

/* All but the process belongs to the caller. `stderr_fd` is non-blocking. */
typedef struct {
    pid_t pid;
    int stdin_fd, stdout_fd, stderr_fd;
    char *command; /* as it could be typed */
} RemoteShell;

/* Runs an agent on `host` through `shell`, which is a command for sh. */
RemoteShell remote_shell_start(const char *shell, const char *host, int first_rank, int rank_count,
                               int timeout_seconds);
/* The payload of AGENT_START, which no shell gets to interpret. The caller frees it. */
struct evbuffer *remote_shell_describe_job(char **command);
/* Has a child copy standard input to `fd`, which it takes over. An event loop cannot wait for a file, nor
 * make a shared descriptor non-blocking. */
void remote_shell_feed_input(int fd);

#endif
