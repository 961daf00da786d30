#include "launcher/tunnel.h"

#include "launcher/require.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16, WINDOW = 1 << 18, LARGEST_PAYLOAD = 1 << 26, BEATS_PER_TIMEOUT = 4 };
enum { FRAME_DATA = -1, FRAME_WRITTEN = -2, FRAME_END = -3, FRAME_HEARTBEAT = -4 };

/* Comes before the first frame, because login scripts may print before the other end starts. */
static const char greeting[] = "\001whimrun tunnel\n";

typedef struct {
    int32_t kind, subject;
    uint32_t size; /* of the payload that follows */
} Header;

typedef struct {
    Tunnel *tunnel;
    int fd;
    struct event *readable, *writable; /* `readable` only for a source */
    struct evbuffer *backlog;          /* NULL unless the channel is open */
    long in_flight;                    /* sent, and not yet written at the other end */
    bool ended;                        /* nothing more will arrive */
} Channel;

struct Tunnel {
    struct event_base *loop;
    struct bufferevent *in, *out; /* NULL after a hang-up */
    struct event *heartbeat, *silence;
    struct timeval timeout;
    TunnelHandlers handlers;
    bool answered;
    int channel_count;
    Channel channels[];
};

void tunnel_send(Tunnel *tunnel, int kind, int subject, const void *bytes, size_t size)
{
    if (!tunnel->out)
        return;
    Header header = {kind, subject, (uint32_t)size};
    require_success(bufferevent_write(tunnel->out, &header, sizeof header));
    if (size)
        require_success(bufferevent_write(tunnel->out, bytes, size));
}

static void send_about(Channel *channel, int kind, const void *bytes, size_t size)
{
    tunnel_send(channel->tunnel, kind, (int)(channel - channel->tunnel->channels), bytes, size);
}

static void close_channel(Channel *channel)
{
    if (!channel->backlog)
        return;
    if (channel->readable)
        event_free(channel->readable);
    event_free(channel->writable);
    evbuffer_free(channel->backlog);
    close(channel->fd);
    *channel = (Channel){};
}

/* Returns what read returned. */
static ssize_t send_some(Channel *channel)
{
    char bytes[READ_SIZE];
    ssize_t size = TEMP_FAILURE_RETRY(read(channel->fd, bytes, sizeof bytes));
    if (size > 0) {
        send_about(channel, FRAME_DATA, bytes, (size_t)size);
        channel->in_flight += size;
        if (channel->in_flight >= WINDOW)
            event_del(channel->readable);
    }
    return size;
}

static void on_readable(evutil_socket_t, short, void *argument)
{
    Channel *channel = argument;
    const TunnelHandlers *handlers = &channel->tunnel->handlers;
    ssize_t size = send_some(channel);
    if (size == 0 || (size < 0 && errno != EAGAIN)) {
        send_about(channel, FRAME_END, NULL, 0);
        close_channel(channel);
        handlers->channel_closed(handlers->context);
    }
}

static void write_backlog(Channel *channel)
{
    if (evbuffer_get_length(channel->backlog) == 0)
        return;
    int32_t written = evbuffer_write(channel->backlog, channel->fd);
    if (written > 0)
        send_about(channel, FRAME_WRITTEN, &written, sizeof written);
    else if (errno != EAGAIN && errno != EINTR) /* The reader has gone, so the window stays shut. */
        evbuffer_drain(channel->backlog, evbuffer_get_length(channel->backlog));
    if (evbuffer_get_length(channel->backlog) > 0)
        require_success(event_add(channel->writable, NULL));
    else if (channel->ended)
        event_active(channel->writable, EV_WRITE, 0);
}

static void on_writable(evutil_socket_t, short, void *argument)
{
    Channel *channel = argument;
    const TunnelHandlers *handlers = &channel->tunnel->handlers;
    if (channel->ended && evbuffer_get_length(channel->backlog) == 0) {
        close_channel(channel);
        handlers->channel_closed(handlers->context);
    } else {
        write_backlog(channel);
    }
}

static void end_channel(Channel *channel)
{
    channel->ended = true;
    event_active(channel->writable, EV_WRITE, 0);
}

/* Returns whether the frame made sense. */
static bool obey(Tunnel *tunnel, Header header, const char *payload)
{
    if (header.kind >= 0)
        return tunnel->handlers.message(tunnel->handlers.context, header.kind, header.subject, payload,
                                        header.size);
    if (header.subject < 0 || header.subject >= tunnel->channel_count)
        return false;
    Channel *channel = &tunnel->channels[header.subject];
    if (header.kind == FRAME_HEARTBEAT || !channel->backlog)
        return true;
    int32_t written;
    if (header.kind == FRAME_DATA) {
        /* Written at once, so that it is there before any later message is acted on. */
        require_success(evbuffer_add(channel->backlog, payload, header.size));
        write_backlog(channel);
    } else if (header.kind == FRAME_END) {
        end_channel(channel);
    } else if (header.kind == FRAME_WRITTEN && header.size == sizeof written && channel->readable) {
        memcpy(&written, payload, sizeof written);
        channel->in_flight -= written;
        if (channel->in_flight < WINDOW)
            require_success(event_add(channel->readable, NULL));
    } else {
        return false;
    }
    return true;
}

static void fail(Tunnel *tunnel, TunnelFault fault)
{
    tunnel_hang_up(tunnel);
    tunnel->handlers.fault(tunnel->handlers.context, fault);
}

static bool skip_to_greeting(struct evbuffer *inbox)
{
    size_t size = strlen(greeting), held = evbuffer_get_length(inbox);
    ssize_t place = evbuffer_search(inbox, greeting, size, NULL).pos;
    if (place >= 0)
        evbuffer_drain(inbox, (size_t)place + size);
    else if (held > size)
        evbuffer_drain(inbox, held - size);
    return place >= 0;
}

static void on_arrival(struct bufferevent *in, void *argument)
{
    Tunnel *tunnel = argument;
    struct evbuffer *inbox = bufferevent_get_input(in);
    tunnel->answered = tunnel->answered || skip_to_greeting(inbox);
    if (!tunnel->answered)
        return;
    require_success(evtimer_add(tunnel->silence, &tunnel->timeout));
    /* libevent keeps `inbox` until this returns, even if a handler hangs up. */
    for (Header header; tunnel->in && evbuffer_copyout(inbox, &header, sizeof header) == sizeof header;) {
        size_t size = sizeof header + header.size;
        bool plausible = header.size <= LARGEST_PAYLOAD;
        if (plausible && evbuffer_get_length(inbox) < size)
            return;
        if (plausible && obey(tunnel, header,
                              (const char *)require(evbuffer_pullup(inbox, (ssize_t)size)) + sizeof header))
            evbuffer_drain(inbox, size);
        else
            fail(tunnel, TUNNEL_GARBLED);
    }
}

static void on_closed(struct bufferevent *, short, void *tunnel)
{
    fail(tunnel, TUNNEL_CLOSED);
}

static void on_silence(evutil_socket_t, short, void *tunnel)
{
    fail(tunnel, TUNNEL_SILENT);
}

static void on_heartbeat(evutil_socket_t, short, void *tunnel)
{
    tunnel_send(tunnel, FRAME_HEARTBEAT, 0, NULL, 0);
}

static struct bufferevent *open_pipe(struct event_base *loop, int fd)
{
    require_success(evutil_make_socket_nonblocking(fd));
    return require(bufferevent_socket_new(loop, fd, BEV_OPT_CLOSE_ON_FREE));
}

Tunnel *tunnel_create(struct event_base *loop, int in_fd, int out_fd, int channel_count, int timeout_seconds,
                      TunnelHandlers handlers)
{
    Tunnel *tunnel = require(calloc(1, sizeof *tunnel + (size_t)channel_count * sizeof(Channel)));
    *tunnel = (Tunnel){
        .loop = loop,
        .in = open_pipe(loop, in_fd),
        .out = open_pipe(loop, out_fd),
        .heartbeat = require(event_new(loop, -1, EV_PERSIST, on_heartbeat, tunnel)),
        .silence = require(evtimer_new(loop, on_silence, tunnel)),
        .timeout.tv_sec = timeout_seconds,
        .handlers = handlers,
        .channel_count = channel_count,
    };
    long beat_ms = 1000L * timeout_seconds / BEATS_PER_TIMEOUT;
    require_success(event_add(tunnel->heartbeat, &(struct timeval){beat_ms / 1000, beat_ms % 1000 * 1000}));
    require_success(evtimer_add(tunnel->silence, &tunnel->timeout));
    bufferevent_setcb(tunnel->in, on_arrival, NULL, on_closed, tunnel);
    require_success(bufferevent_enable(tunnel->in, EV_READ));
    require_success(bufferevent_write(tunnel->out, greeting, strlen(greeting)));
    return tunnel;
}

void tunnel_hang_up(Tunnel *tunnel)
{
    if (!tunnel->in)
        return;
    bufferevent_free(tunnel->in);
    bufferevent_free(tunnel->out);
    tunnel->in = tunnel->out = NULL;
    for (int channel = 0; channel < tunnel->channel_count; channel++)
        if (tunnel_channel_is_open(tunnel, channel))
            end_channel(&tunnel->channels[channel]);
}

void tunnel_destroy(Tunnel *tunnel)
{
    tunnel_hang_up(tunnel);
    for (int channel = 0; channel < tunnel->channel_count; channel++)
        close_channel(&tunnel->channels[channel]);
    event_free(tunnel->heartbeat);
    event_free(tunnel->silence);
    free(tunnel);
}

void tunnel_attach(Tunnel *tunnel, int channel, int fd, bool is_source)
{
    Channel *attached = &tunnel->channels[channel];
    *attached = (Channel){
        .tunnel = tunnel,
        .fd = fd,
        .writable = require(event_new(tunnel->loop, fd, EV_WRITE, on_writable, attached)),
        .backlog = require(evbuffer_new()),
    };
    if (is_source) {
        attached->readable =
            require(event_new(tunnel->loop, fd, EV_READ | EV_PERSIST, on_readable, attached));
        require_success(event_add(attached->readable, NULL));
    }
}

void tunnel_drain(Tunnel *tunnel, int channel)
{
    Channel *source = &tunnel->channels[channel];
    int waiting = 0;
    if (source->readable)
        ioctl(source->fd, FIONREAD, &waiting);
    for (ssize_t size; waiting > 0 && (size = send_some(source)) > 0;)
        waiting -= (int)size;
}

bool tunnel_channel_is_open(const Tunnel *tunnel, int channel)
{
    return tunnel->channels[channel].backlog != NULL;
}
