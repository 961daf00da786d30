#include "launcher/output.h"

#include "launcher/require.h"

#include <errno.h>
#include <event2/buffer.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    READ_SIZE = 1 << 16,
    FULL_QUEUE = 1 << 20,   /* sources wait while this much is queued */
    LONGEST_LINE = 1 << 26, /* a longer one goes in pieces, to bound memory */
};

typedef struct Source {
    Output *output;
    int fd;
    struct event *readable;
    struct evbuffer *line; /* the text since the last newline */
    LIST_ENTRY(Source) link;
} Source;

struct Output {
    struct event_base *loop;
    int fd, error;
    struct event *writable;
    struct evbuffer *queue;
    LIST_HEAD(, Source) sources;
    bool sources_paused;
    int unfinished_by; /* the descriptor of the source whose text ends the queue in mid-line, or NOBODY */
    void (*changed)(void *context);
    void *context;
};

enum { NOBODY = -1 };

static void pause_sources(Output *output, bool paused)
{
    if (output->sources_paused == paused)
        return;
    output->sources_paused = paused;
    for (Source *source = LIST_FIRST(&output->sources); source; source = LIST_NEXT(source, link))
        require_success(paused ? event_del(source->readable) : event_add(source->readable, NULL));
}

/* The descriptor is shared with other processes, so it must stay blocking. When poll calls it writable it
 * takes PIPE_BUF bytes without waiting. */
static bool write_some(Output *output)
{
    struct pollfd reader = {.fd = output->fd, .events = POLLOUT};
    if (TEMP_FAILURE_RETRY(poll(&reader, 1, 0)) <= 0)
        return false;
    if (evbuffer_write_atmost(output->queue, output->fd, PIPE_BUF) < 0 && errno != EINTR && errno != EAGAIN)
        output->error = errno;
    return true;
}

static void on_writable(evutil_socket_t, short, void *argument)
{
    Output *output = argument;
    while (!output->error && !output_is_flushed(output) && write_some(output))
        continue;
    if (output->error)
        evbuffer_drain(output->queue, evbuffer_get_length(output->queue));

    pause_sources(output, evbuffer_get_length(output->queue) >= FULL_QUEUE);
    if (output_is_flushed(output))
        output->changed(output->context);
    else
        require_success(event_add(output->writable, NULL));
}

/* Readies the queue for text from `author`, which must not join someone else's unfinished line. */
static void begin_text(Output *output, int author, bool ends_line)
{
    if (output->unfinished_by != NOBODY && output->unfinished_by != author)
        require_success(evbuffer_add(output->queue, "\n", 1));
    output->unfinished_by = ends_line ? NOBODY : author;
    /* Try before waiting, because epoll refuses regular files. */
    event_active(output->writable, EV_WRITE, 0);
}

static void queue_line(Source *source, bool finished)
{
    if (evbuffer_get_length(source->line) == 0)
        return;
    begin_text(source->output, source->fd, finished);
    require_success(evbuffer_add_buffer(source->output->queue, source->line));
}

/* Returns what read returned. */
static ssize_t read_source(Source *source)
{
    char text[READ_SIZE];
    ssize_t size = TEMP_FAILURE_RETRY(read(source->fd, text, sizeof text));
    if (size <= 0)
        return size;
    const char *last_newline = memrchr(text, '\n', (size_t)size);
    size_t whole = last_newline ? (size_t)(last_newline + 1 - text) : 0;
    if (whole) {
        require_success(evbuffer_add(source->line, text, whole));
        queue_line(source, true);
    }
    if (whole < (size_t)size)
        require_success(evbuffer_add(source->line, text + whole, (size_t)size - whole));
    if (evbuffer_get_length(source->line) > LONGEST_LINE)
        queue_line(source, false);
    return size;
}

static void close_source(Source *source)
{
    queue_line(source, false);
    LIST_REMOVE(source, link);
    event_free(source->readable);
    evbuffer_free(source->line);
    close(source->fd);
    free(source);
}

static void on_readable(evutil_socket_t, short, void *argument)
{
    Source *source = argument;
    Output *output = source->output;
    ssize_t size = read_source(source);
    if (size == 0 || (size < 0 && errno != EAGAIN)) {
        close_source(source);
        output->changed(output->context);
    }
}

Output *output_create(struct event_base *loop, int fd, void (*changed)(void *context), void *context)
{
    Output *output = require(malloc(sizeof *output));
    *output = (Output){
        .loop = loop,
        .fd = fd,
        .writable = require(event_new(loop, fd, EV_WRITE, on_writable, output)),
        .queue = require(evbuffer_new()),
        .unfinished_by = NOBODY,
        .changed = changed,
        .context = context,
    };
    return output;
}

void output_destroy(Output *output)
{
    output_close_sources(output);
    event_free(output->writable);
    evbuffer_free(output->queue);
    free(output);
}

void output_add_source(Output *output, int fd)
{
    Source *source = require(malloc(sizeof *source));
    *source = (Source){
        .output = output,
        .fd = fd,
        .readable = require(event_new(output->loop, fd, EV_READ | EV_PERSIST, on_readable, source)),
        .line = require(evbuffer_new()),
    };
    LIST_INSERT_HEAD(&output->sources, source, link);
    require_success(event_add(source->readable, NULL));
}

void output_close_sources(Output *output)
{
    for (Source *source = LIST_FIRST(&output->sources), *next; source; source = next) {
        next = LIST_NEXT(source, link);
        /* Counted first, in case a process that whimrun may not kill goes on writing. */
        int waiting = 0;
        ioctl(source->fd, FIONREAD, &waiting);
        for (ssize_t size; waiting > 0 && (size = read_source(source)) > 0;)
            waiting -= (int)size;
        close_source(source);
    }
}

void output_add_line(Output *output, const char *line)
{
    begin_text(output, NOBODY, true);
    require_success(evbuffer_add(output->queue, line, strlen(line)));
}

bool output_has_sources(const Output *output)
{
    return !LIST_EMPTY(&output->sources);
}

bool output_is_flushed(const Output *output)
{
    return evbuffer_get_length(output->queue) == 0;
}

int output_error(const Output *output)
{
    return output->error;
}
