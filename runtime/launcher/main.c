/* whimrun is two processes. The one that the user started only passes signals on to its child, the
 * supervisor, which runs the job. So even SIGKILL leaves someone to clean up. */
#include "launcher/agent.h"
#include "launcher/descendants.h"
#include "launcher/job.h"
#include "launcher/signals.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int await_supervisor(pid_t supervisor)
{
    int wait_status, interruption = 0;
    while (waitpid(supervisor, &wait_status, WNOHANG) != supervisor) {
        int number = sigwaitinfo(signals_watched(), NULL);
        if (number > 0 && number != SIGCHLD) {
            interruption = number;
            kill(supervisor, number);
        }
    }
    /* A shell leaves its loop or script only if the command dies of the signal. */
    signals_restore();
    if (interruption)
        raise(interruption);
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    warnx("the job's supervisor was killed by signal %d (%s)", number, strsignal(number));
    return SIGNAL_STATUS_BASE + number;
}

int main(int argc, char **argv)
{
    fill_standard_streams(O_RDWR);
    if (argc > 1 && strcmp(argv[1], AGENT_OPTION) == 0)
        return agent_run(argc, argv);
    Options options = options_parse(argc, argv);
    signals_take_over();

    pid_t launcher = getpid(), supervisor = fork_dependant(SIGTERM);
    if (supervisor < 0)
        err(EXIT_FAILURE, "cannot start the job");
    if (supervisor > 0)
        return await_supervisor(supervisor);
    /* Under a name of its own it survives a kill aimed at every process called whimrun. */
    prctl(PR_SET_NAME, "whim-supervisor");
    return job_run(&options, launcher);
}
