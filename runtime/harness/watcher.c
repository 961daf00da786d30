#include "harness/watcher.h"

#include "base/clock.h"
#include "base/control.h"
#include "harness/programs.h"
#include "harness/text.h"
#include "launcher/descendants.h"
#include "launcher/signals.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A filter on the rank's output, say, ends only after the rank. */
static const Nanoseconds time_to_follow = SECOND;

static int await_program(pid_t program)
{
    for (;;) {
        int wait_status;
        for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;)
            if (pid == program)
                return wait_status;
        int number = sigwaitinfo(signals_watched(), NULL);
        if (number > 0 && number != SIGCHLD)
            kill(program, number);
    }
}

static bool children_outlast(Nanoseconds patience)
{
    Nanoseconds give_up = clock_now() + patience;
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (pid > 0)
            continue;
        Nanoseconds left = give_up - clock_now();
        if (left <= 0)
            return true;
        sigtimedwait(signals_watched(), NULL, &(struct timespec){left / SECOND, left % SECOND});
    }
    return false;
}

/* Leaves `line` empty if the file cannot be read. */
static void read_proc_line(const char *pid, const char *name, char *line, int capacity)
{
    char *path = text_format("/proc/%s/task/%s/%s", pid, pid, name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, capacity, file))
        line[0] = '\0';
    line[strcspn(line, "\n")] = '\0';
    if (file)
        fclose(file);
    free(path);
}

static void report_children(int fd)
{
    const char *rank = getenv(RANK_VARIABLE);
    rank = rank ? rank : "0";
    char own_pid[16], children[4096], name[32];
    snprintf(own_pid, sizeof own_pid, "%d", getpid());
    read_proc_line(own_pid, "children", children, sizeof children);
    /* Not every kernel lists children. */
    if (!children[0])
        dprintf(fd, "rank %s left a process\n", rank);
    for (char *rest, *pid = strtok_r(children, " ", &rest); pid; pid = strtok_r(NULL, " ", &rest)) {
        read_proc_line(pid, "comm", name, sizeof name);
        dprintf(fd, "rank %s left process %s (%s)\n", rank, pid, name);
    }
}

/* So that whimrun names the signal. A core file of the watcher would overwrite the program's. */
static void die_of(int number)
{
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t none;
    sigemptyset(&none);
    signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    raise(number);
}

int watcher_main(char **words)
{
    int report_fd = (int)strtol(words[0], NULL, 10);
    if (fcntl(report_fd, F_SETFD, FD_CLOEXEC) != 0)
        err(EXIT_FAILURE, "cannot report leftover processes");
    signals_take_over();
    descendants_adopt();
    pid_t program = fork_dependant(SIGKILL);
    if (program < 0)
        err(EXIT_FAILURE, "cannot start %s", words[1]);
    if (program == 0)
        program_become(words + 1);

    int wait_status = await_program(program);
    /* A rank that fails had no chance to tidy up, and whimrun should hear of it at once. */
    if (wait_status == 0 && children_outlast(time_to_follow))
        report_children(report_fd);
    if (WIFSIGNALED(wait_status))
        die_of(WTERMSIG(wait_status));
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : EXIT_FAILURE;
}
