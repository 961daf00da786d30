#include "launcher/hosts.h"

#include "launcher/agent.h"
#include "launcher/hostfile.h"
#include "launcher/remote_shell.h"
#include "launcher/require.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_SECONDS = 60 };

typedef struct {
    Hosts *hosts;
    const char *name;
    int first_rank, rank_count;
    RemoteShell shell; /* its pid is 0 once reaped */
    Tunnel *tunnel;
    bool started;
    bool released; /* finished or given up, so that nothing more counts as a failure */
} Host;

struct Hosts {
    HostFile file;
    HostsHandlers handlers;
    int timeout_seconds;
    int input_fd; /* rank 0's input goes in here; -1 once something feeds it */
    int count, started;
    Host members[]; /* those with ranks, in rank order */
};

static void release(Host *host)
{
    host->released = true;
    tunnel_hang_up(host->tunnel);
}

static void abandon(Host *host)
{
    release(host);
    if (host->shell.pid)
        kill(host->shell.pid, SIGKILL);
}

static void report_loss(const Host *host, const char *offence, int status)
{
    if (host->released)
        return;
    char *verdict;
    require_success(asprintf(&verdict, "%s host %s: the remote shell %s: %s",
                             host->started ? "lost" : "cannot start on", host->name, offence,
                             host->shell.command) < 0);
    host->hosts->handlers.host_lost(host->hosts->handlers.context, verdict, status);
    free(verdict);
}

static void on_fault(void *argument, TunnelFault fault)
{
    Host *host = argument;
    /* The shell's exit status is about to say more. If it does not come, the silence will. */
    if (fault == TUNNEL_CLOSED)
        return;
    char offence[64] = "garbled the connection";
    if (fault == TUNNEL_SILENT)
        snprintf(offence, sizeof offence, "was silent for %d s", host->hosts->timeout_seconds);
    report_loss(host, offence, EXIT_FAILURE);
    abandon(host);
}

/* Input waits for the last host, because until then a remote shell may be asking at the terminal. */
static void note_start(Host *host)
{
    Hosts *hosts = host->hosts;
    host->started = true;
    if (++hosts->started == hosts->count) {
        remote_shell_feed_input(hosts->input_fd);
        hosts->input_fd = -1;
    }
}

static bool on_message(void *argument, int kind, int place, const char *bytes, size_t size)
{
    Host *host = argument;
    const HostsHandlers *handlers = &host->hosts->handlers;
    int wait_status;
    if (kind == AGENT_STARTED && !host->started) {
        note_start(host);
    } else if (kind == AGENT_FINISHED) {
        release(host);
    } else if (kind == AGENT_EXITED && place >= 0 && place < host->rank_count && size == sizeof wait_status) {
        memcpy(&wait_status, bytes, size);
        handlers->rank_exited(handlers->context, host->first_rank + place, wait_status);
    } else {
        return false;
    }
    return true;
}

static void on_channel_closed(void *argument)
{
    const Host *host = argument;
    host->hosts->handlers.changed(host->hosts->handlers.context);
}

/* Returns the channel's other end. */
static int open_channel(const Host *host, int channel, bool is_source)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, pair) != 0)
        err(EXIT_FAILURE, "cannot open pipes for %s", host->name);
    tunnel_attach(host->tunnel, channel, pair[0], is_source);
    return pair[1];
}

static void start_host(Host *host, struct event_base *loop, const char *shell, struct evbuffer *job)
{
    int timeout = host->hosts->timeout_seconds;
    host->shell = remote_shell_start(shell, host->name, host->first_rank, host->rank_count, timeout);
    host->tunnel = tunnel_create(loop, host->shell.stdout_fd, host->shell.stdin_fd,
                                 agent_channel_count(host->rank_count), timeout,
                                 (TunnelHandlers){on_message, on_fault, on_channel_closed, host});
    tunnel_send(host->tunnel, AGENT_START, 0, require(evbuffer_pullup(job, -1)), evbuffer_get_length(job));
}

Hosts *hosts_start(struct event_base *loop, const Options *options, Output *errors, HostsHandlers handlers)
{
    HostFile file = hostfile_read(options->hostfile);
    hostfile_share_ranks(&file, options->processes);
    Hosts *hosts = require(calloc(1, sizeof *hosts + (size_t)file.count * sizeof(Host)));
    hosts->file = file;
    hosts->handlers = handlers;
    hosts->timeout_seconds = options->host_timeout ? options->host_timeout : DEFAULT_TIMEOUT_SECONDS;

    const char *usual_shell = options->remote_shell ? options->remote_shell : "ssh";
    struct evbuffer *job = remote_shell_describe_job(options->command);
    for (const HostEntry *entry = file.entries; entry < file.entries + file.count; entry++) {
        if (entry->rank_count == 0)
            continue;
        Host *host = &hosts->members[hosts->count++];
        *host = (Host){hosts, entry->name, entry->first_rank, .rank_count = entry->rank_count};
        start_host(host, loop, entry->shell ? entry->shell : usual_shell, job);
        output_add_source(errors, host->shell.stderr_fd);
    }
    evbuffer_free(job);

    hosts->input_fd = open_channel(&hosts->members[0], STDIN_CHANNEL, true);
    fcntl(hosts->input_fd, F_SETFL, 0); /* its writer expects to block */
    return hosts;
}

void hosts_destroy(Hosts *hosts)
{
    for (int index = 0; index < hosts->count; index++) {
        tunnel_destroy(hosts->members[index].tunnel);
        free(hosts->members[index].shell.command);
    }
    if (hosts->input_fd >= 0)
        close(hosts->input_fd);
    hostfile_free(&hosts->file);
    free(hosts);
}

static const Host *host_of(const Hosts *hosts, int rank)
{
    const Host *host = hosts->members;
    while (rank >= host->first_rank + host->rank_count)
        host++;
    return host;
}

RankProcess hosts_connect_rank(Hosts *hosts, int rank)
{
    const Host *host = host_of(hosts, rank);
    int place = rank - host->first_rank;
    return (RankProcess){
        .stdout_fd = open_channel(host, agent_channel(place, STREAM_OUT), false),
        .stderr_fd = open_channel(host, agent_channel(place, STREAM_ERR), false),
        .control_fd = open_channel(host, agent_channel(place, STREAM_CONTROL), true),
    };
}

const char *hosts_name_of(const Hosts *hosts, int rank)
{
    return host_of(hosts, rank)->name;
}

void hosts_note_exit(Hosts *hosts, pid_t pid, int wait_status)
{
    for (Host *host = hosts->members; host < hosts->members + hosts->count; host++)
        if (host->shell.pid == pid) {
            host->shell.pid = 0;
            /* An agent waits to be released, so even status 0 is a failure before that. */
            Ending ending = spawn_describe_ending(wait_status);
            report_loss(host, ending.text, ending.status ? ending.status : EXIT_FAILURE);
            release(host);
        }
}

void hosts_terminate(Hosts *hosts)
{
    for (int index = 0; index < hosts->count; index++)
        tunnel_send(hosts->members[index].tunnel, AGENT_TERMINATE, 0, NULL, 0);
}

void hosts_dismiss(Hosts *hosts)
{
    for (Host *host = hosts->members; host < hosts->members + hosts->count; host++)
        if (host->started)
            tunnel_send(host->tunnel, AGENT_DISMISS, 0, NULL, 0);
        else
            abandon(host);
}

bool hosts_have_ended(const Hosts *hosts)
{
    for (const Host *host = hosts->members; host < hosts->members + hosts->count; host++)
        if (host->shell.pid || agent_output_is_open(host->tunnel, host->rank_count))
            return false;
    return true;
}
