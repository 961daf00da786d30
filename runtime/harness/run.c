/* whimrun ends every process of its job on SIGTERM, which serves the deadline, Ctrl-C and
 * whimtest's own death. */
#include "harness/run.h"

#include "base/clock.h"
#include "base/control.h"
#include "harness/programs.h"
#include "harness/text.h"
#include "harness/watcher.h"
#include "launcher/descendants.h"
#include "launcher/require.h"
#include "launcher/signals.h"

#include <fcntl.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    struct event_base *loop;
    Capture out, err, leftovers;
    struct event *timer; /* for the deadline, and then for whimrun to stop */
    pid_t whimrun;
    Run run;
} Vigil;

/* whimrun needs a second, unless a rank is stuck in the kernel. Its supervisor goes on without it. */
static const struct timeval time_to_stop = {.tv_sec = 3};

static char **launch_words(char **command, const Setting *setting, int leftovers_fd)
{
    const char *watcher[] = {"--grace=1", "--", whimtest_path(), WATCHER_OPTION,
                             text_format("%d", leftovers_fd)};
    size_t command_length = 0;
    while (command[command_length])
        command_length++;
    size_t most = 1 + 2 * AXIS_COUNT + sizeof watcher / sizeof *watcher + command_length;
    const char **words = require(calloc(most + 1, sizeof *words)), **next = words;
    *next++ = whimrun_path();
    for (AxisId axis = 0; axis < AXIS_COUNT; axis++)
        if (setting->values[axis]) {
            *next++ = axis_option(axis);
            *next++ = setting->values[axis];
        }
    next = mempcpy(next, watcher, sizeof watcher);
    memcpy(next, command, command_length * sizeof *command);
    return (char **)words;
}

[[noreturn]] static void become_whimrun(const Vigil *vigil, char **command, const Setting *setting)
{
    /* The setting alone decides these. */
    unsetenv(CHAOS_VARIABLE);
    unsetenv(TRANSPORT_VARIABLE);
    close(STDIN_FILENO);
    if (open("/dev/null", O_RDONLY) != STDIN_FILENO || dup2(vigil->out.write_fd, STDOUT_FILENO) < 0 ||
        dup2(vigil->err.write_fd, STDERR_FILENO) < 0 || fcntl(vigil->leftovers.write_fd, F_SETFD, 0) != 0) {
        warn("cannot redirect whimrun");
        _exit(NOT_RUNNABLE_STATUS);
    }
    program_become(launch_words(command, setting, vigil->leftovers.write_fd));
}

static bool is_stopping(const Vigil *vigil)
{
    return vigil->run.overdue || vigil->run.interruption;
}

static void stop_whimrun(Vigil *vigil)
{
    if (is_stopping(vigil))
        return;
    kill(vigil->whimrun, SIGTERM);
    require_success(evtimer_add(vigil->timer, &time_to_stop));
}

static void on_timer(evutil_socket_t, short, void *argument)
{
    Vigil *vigil = argument;
    if (is_stopping(vigil))
        kill(vigil->whimrun, SIGKILL);
    stop_whimrun(vigil);
    vigil->run.overdue = true;
}

static void on_signal(evutil_socket_t fd, short, void *argument)
{
    Vigil *vigil = argument;
    for (struct signalfd_siginfo info; read(fd, &info, sizeof info) == sizeof info;)
        if (info.ssi_signo != SIGCHLD) {
            stop_whimrun(vigil);
            vigil->run.interruption = (int)info.ssi_signo;
        }
    if (waitpid(vigil->whimrun, &vigil->run.wait_status, WNOHANG) == vigil->whimrun)
        event_base_loopbreak(vigil->loop);
}

/* The signals stay blocked, so one that comes between two runs waits for the next. */
static void await_whimrun(Vigil *vigil, double seconds)
{
    int signal_fd = signalfd(-1, signals_watched(), SFD_CLOEXEC | SFD_NONBLOCK);
    if (signal_fd < 0)
        err(EXIT_FAILURE, "cannot watch for signals");
    struct event *signals =
        require(event_new(vigil->loop, signal_fd, EV_READ | EV_PERSIST, on_signal, vigil));
    vigil->timer = require(evtimer_new(vigil->loop, on_timer, vigil));
    Nanoseconds time = (Nanoseconds)(seconds * SECOND);
    require_success(event_add(signals, NULL));
    require_success(
        evtimer_add(vigil->timer, &((struct timeval){time / SECOND, time % SECOND / MICROSECOND})));
    if (event_base_dispatch(vigil->loop) < 0)
        errx(EXIT_FAILURE, "the event loop failed");
    event_free(vigil->timer);
    event_free(signals);
    close(signal_fd);
}

Run run_program(const Options *options, const Setting *setting)
{
    Vigil vigil = {.loop = require(event_base_new())};
    capture_open(&vigil.out, vigil.loop,
                 options->output_rule == ANY_OUTPUT ? SHOWN_BYTES : COMPARED_MIB << 20);
    capture_open(&vigil.err, vigil.loop, SHOWN_BYTES);
    capture_open(&vigil.leftovers, vigil.loop, SHOWN_BYTES);

    Nanoseconds start = clock_now();
    vigil.whimrun = fork_dependant(SIGTERM);
    if (vigil.whimrun < 0)
        err(EXIT_FAILURE, "cannot start whimrun");
    if (vigil.whimrun == 0)
        become_whimrun(&vigil, options->command, setting);
    await_whimrun(&vigil, options->deadline);

    vigil.run.seconds = (double)(clock_now() - start) / SECOND;
    vigil.run.out = capture_close(&vigil.out);
    vigil.run.err = capture_close(&vigil.err);
    vigil.run.leftovers = capture_close(&vigil.leftovers);
    event_base_free(vigil.loop);
    return vigil.run;
}

void run_free(Run *run)
{
    free(run->out.bytes);
    free(run->err.bytes);
    free(run->leftovers.bytes);
}
