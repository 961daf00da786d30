/* The hosts of a job, each behind a remote shell and an agent. Their ranks look like local ones: three
 * streams and an exit status. */
#ifndef WHIM_LAUNCHER_HOSTS_H
#define WHIM_LAUNCHER_HOSTS_H

#include "launcher/options.h"
#include "launcher/output.h"
#include "launcher/spawn.h"

typedef struct Hosts Hosts;

typedef struct {
    void (*rank_exited)(void *context, int rank, int wait_status);
    /* `verdict` names the host and the command. A lost host reports no more exits. */
    void (*host_lost)(void *context, const char *verdict, int status);
    /* hosts_have_ended may have become true. */
    void (*changed)(void *context);
    void *context;
} HostsHandlers;

/* Needs spawn_prepare. What the remote shells themselves have to say goes to `errors`. */
Hosts *hosts_start(struct event_base *loop, const Options *options, Output *errors, HostsHandlers handlers);
void hosts_destroy(Hosts *hosts);

/* Call once for each rank, before the loop runs. The result has no pid. */
RankProcess hosts_connect_rank(Hosts *hosts, int rank);
const char *hosts_name_of(const Hosts *hosts, int rank);
/* To be told of every child that is reaped. */
void hosts_note_exit(Hosts *hosts, pid_t pid, int wait_status);

/* Sends every rank SIGTERM. */
void hosts_terminate(Hosts *hosts);
/* Has every host kill what is left. */
void hosts_dismiss(Hosts *hosts);
/* Whether every remote shell has gone, and all output has reached the ranks' streams. */
bool hosts_have_ended(const Hosts *hosts);

#endif
