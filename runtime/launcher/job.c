/* A job ends in three steps.
 *
 * 1. A rank fails, whimrun is interrupted, or the last rank exits: the grace period starts.
 * 2. When the ranks have gone and their streams are closed, or the grace period is over: the sweep kills
 *    whatever is left and queues the verdict as the last line.
 * 3. The reader gets all the output, however slow it is, unless whimrun was interrupted.
 *
 * SIGTERM asks the ranks to save their work, so it lengthens the grace period, until any other cause comes.
 *
 * With a host file the agents do the killing, so the sweep waits until they have sent their last output. */
#include "launcher/job.h"

#include "launcher/descendants.h"
#include "launcher/hosts.h"
#include "launcher/output.h"
#include "launcher/rendezvous.h"
#include "launcher/require.h"
#include "launcher/signals.h"
#include "launcher/spawn.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct timeval grace_period = {.tv_sec = 1};

typedef struct {
    struct event_base *loop;
    struct event *grace;
    Output *out, *err; /* the same one if both go to the same place */
    Rendezvous *rendezvous;
    Hosts *hosts; /* NULL if the ranks are on this host */
    int rank_count, running;
    pid_t *pids;    /* by rank; 0 once reaped, or on another host */
    pid_t launcher; /* the process that the user started */
    int long_grace_seconds;
    bool is_patient; /* the grace period is the long one */
    bool interrupted, dismissed, swept;
    int status;
    char verdict[PATH_MAX];
} Job;

static void start_grace_period(Job *job)
{
    if (job->is_patient || !evtimer_pending(job->grace, NULL))
        require_success(evtimer_add(job->grace, &grace_period));
    job->is_patient = false;
}

static void terminate_ranks(Job *job)
{
    if (job->hosts)
        hosts_terminate(job->hosts);
    else
        spawn_terminate(job->pids, job->rank_count);
}

/* Only the first failure counts, since the rest follow from it. Returns whether this is the first. */
static bool record_failure(Job *job, int status)
{
    if (job->status != EXIT_SUCCESS && !job->is_patient)
        return false;
    bool is_as_asked = job->is_patient && status == job->status;
    job->status = status;
    start_grace_period(job);
    return !is_as_asked;
}

static void blame_rank(Job *job, int rank, const char *offence)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    snprintf(job->verdict, sizeof job->verdict, "whimrun: rank %d on %s %s\n", rank,
             job->hosts ? hosts_name_of(job->hosts, rank) : host, offence);
}

static void announce_verdict(Job *job)
{
    if (job->verdict[0])
        output_add_line(job->err, job->verdict);
    job->verdict[0] = '\0';
}

static void sweep(Job *job)
{
    descendants_kill();
    memset(job->pids, 0, (size_t)job->rank_count * sizeof *job->pids);
    job->running = 0;
    job->swept = true;
    if (job->is_patient) /* a stalled reader gets no such time */
        start_grace_period(job);
    output_close_sources(job->out);
    output_close_sources(job->err);
}

static void check_output(Job *job, const Output *output)
{
    int error = output_error(output);
    /* A closed pipe, as in `whimrun ... | head`, ends the job as quietly as it would a single program. */
    if (!error || !record_failure(job, error == EPIPE ? SIGNAL_STATUS_BASE + SIGPIPE : EXIT_FAILURE))
        return;
    if (error != EPIPE)
        snprintf(job->verdict, sizeof job->verdict, "whimrun: cannot write output: %s\n", strerror(error));
    terminate_ranks(job);
}

static void advance(void *argument)
{
    Job *job = argument;
    check_output(job, job->out);
    check_output(job, job->err);
    if (!job->swept && job->hosts) {
        if (hosts_have_ended(job->hosts))
            sweep(job);
        else if (job->running == 0 && !job->dismissed)
            start_grace_period(job);
    } else if (!job->swept && job->running == 0) {
        if (output_has_sources(job->out) || output_has_sources(job->err))
            start_grace_period(job);
        else
            sweep(job);
    }
    if (job->swept) {
        announce_verdict(job);
        if (output_is_flushed(job->out) && output_is_flushed(job->err))
            event_base_loopbreak(job->loop);
    }
}

static void on_grace_over(evutil_socket_t, short, void *argument)
{
    Job *job = argument;
    if (job->is_patient)
        snprintf(job->verdict, sizeof job->verdict,
                 "whimrun: killed the ranks that still ran %d s after SIGTERM (--grace)\n",
                 job->long_grace_seconds);
    job->is_patient = false;
    /* Only an interrupted job stops waiting for its hosts, after a second grace period. */
    if (job->hosts && !job->swept && !(job->dismissed && job->interrupted)) {
        job->dismissed = true;
        hosts_dismiss(job->hosts);
        if (job->interrupted)
            start_grace_period(job);
        return;
    }
    sweep(job);
    advance(job);
    /* One more turn of the loop writes what the reader will take at once. */
    if (job->interrupted)
        event_base_loopexit(job->loop, NULL);
}

static void on_rendezvous_broken(void *argument, int rank, const char *offence)
{
    Job *job = argument;
    if (!job->swept && record_failure(job, EXIT_FAILURE)) {
        blame_rank(job, rank, offence);
        terminate_ranks(job);
    }
}

static void judge_exit(Job *job, int rank, int wait_status)
{
    job->running--;
    if (wait_status == 0) {
        rendezvous_note_exit(job->rendezvous, rank);
        return;
    }
    Ending ending = spawn_describe_ending(wait_status);
    if (!record_failure(job, ending.status))
        return;
    blame_rank(job, rank, ending.text);
    /* After an orderly shutdown the others are on their way out, and may have files to close. */
    if (!rendezvous_has_left(job->rendezvous, rank))
        terminate_ranks(job);
}

static void on_remote_exit(void *job, int rank, int wait_status)
{
    judge_exit(job, rank, wait_status);
    advance(job);
}

static void on_host_lost(void *argument, const char *verdict, int status)
{
    Job *job = argument;
    if (!job->swept && record_failure(job, status)) {
        snprintf(job->verdict, sizeof job->verdict, "whimrun: %.*s\n",
                 (int)(sizeof job->verdict - sizeof "whimrun: \n"), verdict);
        terminate_ranks(job);
    }
}

static void reap_children(Job *job)
{
    int wait_status;
    for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
        if (job->hosts)
            hosts_note_exit(job->hosts, pid, wait_status);
        for (int rank = 0; rank < job->rank_count; rank++)
            if (job->pids[rank] == pid) {
                job->pids[rank] = 0;
                judge_exit(job, rank, wait_status);
            }
    }
}

/* The launcher's death comes as SIGTERM too. A repeat changes nothing, because a signal to the process group
 * comes twice. */
static void interrupt(Job *job, int number)
{
    bool is_request = number == SIGTERM && getppid() == job->launcher;
    if (job->interrupted) {
        if (!is_request)
            start_grace_period(job);
        return;
    }
    bool is_running = job->status == EXIT_SUCCESS && job->running > 0;
    job->interrupted = true;
    job->status = SIGNAL_STATUS_BASE + number;
    job->verdict[0] = '\0'; /* the same signal may have reached a rank first */
    terminate_ranks(job);
    start_grace_period(job);
    job->is_patient = is_request && is_running;
    if (job->is_patient)
        require_success(evtimer_add(job->grace, &(struct timeval){.tv_sec = job->long_grace_seconds}));
}

static void on_signal(evutil_socket_t number, short, void *argument)
{
    Job *job = argument;
    if (number == SIGCHLD)
        reap_children(job);
    else
        interrupt(job, number);
    advance(job);
}

static bool same_destination(int fd, int other_fd)
{
    struct stat one, other;
    return fstat(fd, &one) == 0 && fstat(other_fd, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static void open_job(Job *job, const Options *options, pid_t launcher)
{
    int rank_count = options->processes;
    *job = (Job){.loop = require(event_base_new()),
                 .rank_count = rank_count,
                 .launcher = launcher,
                 .long_grace_seconds = options->grace};
    job->pids = require(calloc((size_t)rank_count, sizeof *job->pids));
    job->grace = require(evtimer_new(job->loop, on_grace_over, job));
    job->rendezvous =
        rendezvous_create(job->loop, rank_count, options->join_timeout, on_rendezvous_broken, job);
    job->out = output_create(job->loop, STDOUT_FILENO, advance, job);
    job->err = same_destination(STDOUT_FILENO, STDERR_FILENO)
                   ? job->out
                   : output_create(job->loop, STDERR_FILENO, advance, job);
}

static void close_job(Job *job)
{
    if (job->hosts)
        hosts_destroy(job->hosts);
    if (job->err != job->out)
        output_destroy(job->err);
    output_destroy(job->out);
    rendezvous_destroy(job->rendezvous);
    event_free(job->grace);
    free(job->pids);
    event_base_free(job->loop);
}

static void start_ranks(Job *job, const Options *options)
{
    spawn_prepare(options);
    if (options->hostfile)
        job->hosts = hosts_start(job->loop, options, job->err,
                                 (HostsHandlers){on_remote_exit, on_host_lost, advance, job});
    for (int rank = 0; rank < job->rank_count; rank++) {
        RankProcess process =
            job->hosts ? hosts_connect_rank(job->hosts, rank) : spawn_rank(options->command, rank);
        job->pids[rank] = process.pid;
        job->running++;
        output_add_source(job->out, process.stdout_fd);
        output_add_source(job->err, process.stderr_fd);
        rendezvous_add_rank(job->rendezvous, rank, process.control_fd);
    }
}

int job_run(const Options *options, pid_t launcher)
{
    Job job;
    descendants_adopt();
    open_job(&job, options, launcher);
    start_ranks(&job, options);
    signals_run_loop(job.loop, on_signal, &job);
    close_job(&job);
    return job.status;
}
