#include "launcher/agent.h"

#include "base/descriptors.h"
#include "launcher/descendants.h"
#include "launcher/require.h"
#include "launcher/signals.h"
#include "launcher/spawn.h"

#include <argz.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    struct event_base *loop;
    Tunnel *tunnel;
    int first_rank, rank_count, running;
    pid_t *pids; /* by place; 0 unless running */
    bool started, finished;
    int status;
} Agent;

static void finish(Agent *agent)
{
    if (agent->finished)
        return;
    agent->finished = true;
    descendants_kill();
    memset(agent->pids, 0, (size_t)agent->rank_count * sizeof *agent->pids);
    for (int channel = 0; channel < agent_channel_count(agent->rank_count); channel++)
        tunnel_drain(agent->tunnel, channel);
    tunnel_send(agent->tunnel, AGENT_FINISHED, 0, NULL, 0);
}

static void finish_if_idle(void *argument)
{
    Agent *agent = argument;
    if (agent->started && agent->running == 0 && !agent_output_is_open(agent->tunnel, agent->rank_count))
        finish(agent);
}

static void replace_stdin(int fd)
{
    if (fd < 0 || dup2(fd, STDIN_FILENO) < 0)
        err(EXIT_FAILURE, "cannot redirect standard input");
    close(fd);
}

static void start_ranks(Agent *agent, char **command)
{
    int input[2];
    require_success(pipe2(input, O_CLOEXEC));
    require_success(evutil_make_socket_nonblocking(input[1]));
    replace_stdin(input[0]);
    tunnel_attach(agent->tunnel, STDIN_CHANNEL, input[1], false);
    for (int place = 0; place < agent->rank_count; place++) {
        RankProcess process = spawn_rank(command, agent->first_rank + place);
        agent->pids[place] = process.pid;
        agent->running++;
        tunnel_attach(agent->tunnel, agent_channel(place, STREAM_OUT), process.stdout_fd, true);
        tunnel_attach(agent->tunnel, agent_channel(place, STREAM_ERR), process.stderr_fd, true);
        tunnel_attach(agent->tunnel, agent_channel(place, STREAM_CONTROL), process.control_fd, true);
    }
    replace_stdin(open("/dev/null", O_RDONLY));
    tunnel_send(agent->tunnel, AGENT_STARTED, 0, NULL, 0);
}

static bool start(Agent *agent, const char *strings, size_t size)
{
    if (agent->started || size == 0 || strings[size - 1] != '\0')
        return false;
    char **words = require(calloc(argz_count(strings, size) + 1, sizeof *words));
    argz_extract(strings, size, words);
    if (chdir(strings) != 0)
        err(EXIT_FAILURE, "cannot enter the working directory %s", strings);
    require_success(setenv("PWD", strings, true));
    char **word = words + 1;
    for (const char *equals; *word && (equals = strchr(*word, '=')); word++) {
        char *name = require(strndup(*word, (size_t)(equals - *word)));
        require_success(setenv(name, equals + 1, true));
        free(name);
    }
    agent->started = word[0] && word[1];
    if (agent->started)
        start_ranks(agent, word + 1);
    free(words);
    return agent->started;
}

static bool on_message(void *argument, int kind, int, const char *bytes, size_t size)
{
    Agent *agent = argument;
    if (kind == AGENT_START)
        return start(agent, bytes, size);
    if (kind == AGENT_TERMINATE)
        spawn_terminate(agent->pids, agent->rank_count);
    else if (kind == AGENT_DISMISS)
        finish(agent);
    else
        return false;
    return true;
}

static void on_fault(void *argument, TunnelFault fault)
{
    Agent *agent = argument;
    /* The ranks go first, because the warning may have to wait for a dead connection. */
    descendants_kill();
    if (!agent->finished) {
        warnx(fault == TUNNEL_SILENT ? "the launcher fell silent" : "lost the connection to the launcher");
        agent->status = EXIT_FAILURE;
    }
    event_base_loopbreak(agent->loop);
}

static void on_signal(evutil_socket_t number, short, void *argument)
{
    Agent *agent = argument;
    if (number != SIGCHLD) {
        agent->status = SIGNAL_STATUS_BASE + number;
        event_base_loopbreak(agent->loop);
        return;
    }
    int wait_status;
    for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;)
        for (int place = 0; place < agent->rank_count; place++)
            if (agent->pids[place] == pid) {
                agent->pids[place] = 0;
                agent->running--;
                /* The launcher judges an exit by whether the rank had left the job before it. */
                tunnel_drain(agent->tunnel, agent_channel(place, STREAM_CONTROL));
                tunnel_send(agent->tunnel, AGENT_EXITED, place, &wait_status, sizeof wait_status);
            }
    finish_if_idle(agent);
}

int agent_run(int argc, char **argv)
{
    if (argc != 6 || strcmp(argv[2], AGENT_VERSION) != 0)
        errx(USAGE_STATUS, "this host has version " AGENT_VERSION ", and the launcher another");
    prctl(PR_SET_NAME, "whim-agent");
    signal(SIGTERM, SIG_DFL); /* a remote shell may pass on that it ignores this, and the ranks must not */
    signals_take_over();
    descendants_adopt();
    descriptors_raise_limit();

    Agent agent = {
        .loop = require(event_base_new()),
        .first_rank = options_count(argv[3]),
        .rank_count = options_count(argv[4]),
    };
    agent.pids = require(calloc((size_t)agent.rank_count, sizeof *agent.pids));
    agent.tunnel =
        tunnel_create(agent.loop, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
                      fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), agent_channel_count(agent.rank_count),
                      options_count(argv[5]), (TunnelHandlers){on_message, on_fault, finish_if_idle, &agent});
    signals_run_loop(agent.loop, on_signal, &agent);

    tunnel_destroy(agent.tunnel);
    free(agent.pids);
    event_base_free(agent.loop);
    return agent.status;
}
