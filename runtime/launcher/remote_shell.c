#include "launcher/remote_shell.h"

#include "launcher/agent.h"
#include "launcher/command.h"
#include "launcher/descendants.h"
#include "launcher/require.h"
#include "launcher/signals.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { READ_END, WRITE_END };

static pid_t start_script(const char *script, int stdin_fd, int stdout_fd, int stderr_fd)
{
    pid_t pid = fork_dependant(SIGHUP);
    if (pid < 0)
        err(EXIT_FAILURE, "cannot start %s", script);
    if (pid > 0)
        return pid;
    signals_restore();
    /* The connections must outlast a signal to the process group, to end the ranks in order. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    if (dup2(stdin_fd, STDIN_FILENO) >= 0 && dup2(stdout_fd, STDOUT_FILENO) >= 0 &&
        dup2(stderr_fd, STDERR_FILENO) >= 0)
        execl("/bin/sh", "sh", "-c", script, NULL);
    warn("cannot run /bin/sh");
    _exit(EXIT_FAILURE);
}

/* The caller frees the result. */
static char *quote(const char *word)
{
    char *quoted;
    size_t size;
    FILE *stream = require(open_memstream(&quoted, &size));
    put_quoted(stream, word);
    require_success(fclose(stream));
    return quoted;
}

RemoteShell remote_shell_start(const char *shell, const char *host, int first_rank, int rank_count,
                               int timeout_seconds)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (!path)
        err(EXIT_FAILURE, "cannot find whimrun's own path");
    /* Once for the host's shell, and then the whole command for ours. */
    char *quoted_path = quote(path), *agent, *script;
    require_success(asprintf(&agent, "%s " AGENT_OPTION " " AGENT_VERSION " %d %d %d", quoted_path,
                             first_rank, rank_count, timeout_seconds) < 0);
    char *quoted_agent = quote(agent);
    require_success(asprintf(&script, "exec %s %s %s", shell, host, quoted_agent) < 0);

    int in[2], out[2], errors[2];
    if (pipe2(in, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0 || pipe2(errors, O_CLOEXEC) != 0)
        err(EXIT_FAILURE, "cannot open pipes for %s", host);
    RemoteShell started = {
        .pid = start_script(script, in[READ_END], out[WRITE_END], errors[WRITE_END]),
        .stdin_fd = in[WRITE_END],
        .stdout_fd = out[READ_END],
        .stderr_fd = errors[READ_END],
        .command = require(strdup(script + strlen("exec "))),
    };
    close(in[READ_END]);
    close(out[WRITE_END]);
    close(errors[WRITE_END]);
    require_success(evutil_make_socket_nonblocking(started.stderr_fd));
    free(script);
    free(quoted_agent);
    free(agent);
    free(quoted_path);
    free(path);
    return started;
}

static void add_string(struct evbuffer *strings, const char *string)
{
    require_success(evbuffer_add(strings, string, strlen(string) + 1));
}

struct evbuffer *remote_shell_describe_job(char **command)
{
    struct evbuffer *strings = require(evbuffer_new());
    /* This keeps the symbolic links in $PWD, which may lead elsewhere on another host. */
    char *directory = get_current_dir_name();
    if (!directory)
        err(EXIT_FAILURE, "cannot find the working directory");
    add_string(strings, directory);
    free(directory);
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "WHIM_", strlen("WHIM_")) == 0 && strchr(*variable, '='))
            add_string(strings, *variable);
    add_string(strings, "");
    for (; *command; command++)
        add_string(strings, *command);
    return strings;
}

void remote_shell_feed_input(int fd)
{
    /* In the background, reading the terminal would stop the whole job; this way it ends the input. */
    start_script("trap '' TTIN; exec cat 2>/dev/null", STDIN_FILENO, fd, STDERR_FILENO);
    close(fd);
}
