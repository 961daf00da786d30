/* whimrun on one host of a job: starts that host's ranks and joins them to a tunnel on its standard input
 * and output. It decides nothing, except to kill everything when the tunnel fails. Its command line is
 *
 *     whimrun --agent VERSION FIRST_RANK RANK_COUNT TIMEOUT_SECONDS */
#ifndef WHIM_LAUNCHER_AGENT_H
#define WHIM_LAUNCHER_AGENT_H

#include "launcher/tunnel.h"

#define AGENT_OPTION "--agent"
/* The number after the slash counts changes to the tunnel's frames and to the messages below. */
#define AGENT_VERSION PACKAGE_VERSION "/1"

enum {
    /* To the agent. */
    AGENT_START,     /* strings that end in NUL: the directory, each NAME=VALUE, "", the command's words */
    AGENT_TERMINATE, /* send the ranks SIGTERM */
    AGENT_DISMISS,   /* kill what is left, and finish */
    /* From the agent. */
    AGENT_STARTED,  /* the ranks are running */
    AGENT_EXITED,   /* the subject is a rank's place on the host, and the payload its wait status */
    AGENT_FINISHED, /* no process is left and all output is sent; the agent exits on the hang-up */
};

enum { STDIN_CHANNEL };
typedef enum { STREAM_OUT, STREAM_ERR, STREAM_CONTROL, STREAM_COUNT } Stream;

/* `place` counts from the host's first rank. */
static inline int agent_channel(int place, Stream stream)
{
    return STDIN_CHANNEL + 1 + place * STREAM_COUNT + (int)stream;
}

static inline int agent_channel_count(int rank_count)
{
    return agent_channel(rank_count, STREAM_OUT);
}

static inline bool agent_output_is_open(const Tunnel *tunnel, int rank_count)
{
    for (int place = 0; place < rank_count; place++)
        if (tunnel_channel_is_open(tunnel, agent_channel(place, STREAM_OUT)) ||
            tunnel_channel_is_open(tunnel, agent_channel(place, STREAM_ERR)))
            return true;
    return false;
}

/* Returns the exit status. */
int agent_run(int argc, char **argv);

#endif
