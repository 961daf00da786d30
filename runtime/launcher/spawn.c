#include "launcher/spawn.h"

#include "base/control.h"
#include "base/cpus.h"
#include "base/descriptors.h"
#include "launcher/descendants.h"
#include "launcher/require.h"
#include "launcher/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OURS, THEIRS };

/* Pairs of descriptors. `exec_error` carries an errno, or closes unused when the program starts. */
typedef struct {
    int out[2], err[2], control[2], exec_error[2];
} Channels;

static void export_number(const char *name, int value, bool overwrite)
{
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    require_success(setenv(name, text, overwrite));
}

static int usable_cores(void)
{
    CpuMask mask = cpu_mask_of_thread();
    if (!mask.bits)
        err(EXIT_FAILURE, "cannot learn which cores the job may use");
    int count = CPU_COUNT_S(mask.size, mask.bits);
    free(mask.bits);
    return count;
}

void spawn_prepare(const Options *options)
{
    descriptors_raise_limit();
    export_number(RANK_COUNT_VARIABLE, options->processes, true);

    /* An option overrides the caller's environment, which overrides the default. */
    int share = usable_cores() / options->processes;
    if (!options->hostfile) /* Other hosts have other cores, which the ranks count for themselves. */
        export_number(THREADS_VARIABLE, share > 1 ? share : 1, false);
    require_success(setenv(TRANSPORT_VARIABLE, "auto", false));
    if (options->threads)
        export_number(THREADS_VARIABLE, options->threads, true);
    if (options->transport)
        require_success(setenv(TRANSPORT_VARIABLE, options->transport, true));
    if (options->pin)
        require_success(setenv("WHIM_PIN", options->pin, true));
    if (options->chaos)
        require_success(setenv(CHAOS_VARIABLE, options->chaos, true));
}

static bool open_channels(Channels *channels)
{
    return pipe2(channels->out, O_CLOEXEC) == 0 && pipe2(channels->err, O_CLOEXEC) == 0 &&
           socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channels->control) == 0 &&
           pipe2(channels->exec_error, O_CLOEXEC) == 0;
}

static bool read_from_nowhere(void)
{
    close(STDIN_FILENO);
    return open("/dev/null", O_RDONLY) == STDIN_FILENO;
}

/* Ranks stay in whimrun's process group, so that rank 0 can read the terminal and Ctrl-Z stops them all. */
[[noreturn]] static void become_rank(char **command, int rank, const Channels *channels)
{
    signals_restore();
    if ((rank == 0 || read_from_nowhere()) && dup2(channels->out[THEIRS], STDOUT_FILENO) >= 0 &&
        dup2(channels->err[THEIRS], STDERR_FILENO) >= 0 && fcntl(channels->control[THEIRS], F_SETFD, 0) == 0)
        execvp(command[0], command);
    int error = errno;
    TEMP_FAILURE_RETRY(write(channels->exec_error[THEIRS], &error, sizeof error));
    _exit(NOT_RUNNABLE_STATUS);
}

static void await_exec(const char *program, const int exec_error[2])
{
    int error;
    close(exec_error[THEIRS]);
    ssize_t size = TEMP_FAILURE_RETRY(read(exec_error[OURS], &error, sizeof error));
    close(exec_error[OURS]);
    if (size != sizeof error)
        return;
    if (error == ENOENT && !strchr(program, '/') && access(program, X_OK) == 0)
        errx(NOT_FOUND_STATUS, "cannot run %s: it is not on the PATH; try ./%s", program, program);
    errx(error == ENOENT ? NOT_FOUND_STATUS : NOT_RUNNABLE_STATUS, "cannot run %s: %s", program,
         strerror(error));
}

static int keep_our_end(const int pair[2])
{
    close(pair[THEIRS]);
    fcntl(pair[OURS], F_SETFL, O_NONBLOCK);
    return pair[OURS];
}

RankProcess spawn_rank(char **command, int rank)
{
    Channels channels;
    if (!open_channels(&channels))
        err(EXIT_FAILURE, "cannot open pipes for rank %d", rank);
    export_number(RANK_VARIABLE, rank, true);
    export_number(CONTROL_FD_VARIABLE, channels.control[THEIRS], true);

    pid_t pid = fork_dependant(SIGKILL);
    if (pid < 0)
        err(EXIT_FAILURE, "cannot start rank %d", rank);
    if (pid == 0)
        become_rank(command, rank, &channels);
    await_exec(command[0], channels.exec_error);
    return (RankProcess){pid, keep_our_end(channels.out), keep_our_end(channels.err),
                         keep_our_end(channels.control)};
}

void spawn_terminate(const pid_t *pids, int count)
{
    for (int i = 0; i < count; i++)
        if (pids[i])
            kill(pids[i], SIGTERM);
}

Ending spawn_describe_ending(int wait_status)
{
    Ending ending;
    if (WIFSIGNALED(wait_status)) {
        int number = WTERMSIG(wait_status);
        ending.status = SIGNAL_STATUS_BASE + number;
        snprintf(ending.text, sizeof ending.text, "was killed by signal %d (%s)", number, strsignal(number));
    } else {
        ending.status = WEXITSTATUS(wait_status);
        snprintf(ending.text, sizeof ending.text, "exited with status %d", ending.status);
    }
    return ending;
}
