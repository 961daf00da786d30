/* The link to whimrun: frames over an inherited socket. */
#include "base/control.h"
#include "net/link.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    Bootstrap base;
    int fd;
    pthread_t watchdog;
    int dismiss_watchdog; /* an eventfd */
} Link;

[[noreturn]] static void fail_orphaned(const Link *link)
{
    link_fail("rank %d: the launcher has gone", link->base.rank);
}

static int number_from_environment(const char *name, int least, int most)
{
    const char *text = getenv(name);
    if (!text)
        link_fail("%s is set but %s is not", CONTROL_FD_VARIABLE, name);
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        link_fail("%s is '%s', not a number from %d to %d", name, text, least, most);
    return (int)value;
}

static void send_bytes(const Link *link, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(link->fd, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EPIPE || errno == ECONNRESET)
            fail_orphaned(link);
        else if (errno != EINTR)
            link_fail("rank %d: cannot write to the launcher: %s", link->base.rank, strerror(errno));
    }
}

static void send_frame(const Link *link, ControlKind kind, const void *payload, size_t size)
{
    if (size > CONTROL_LARGEST_PAYLOAD)
        link_fail("rank %d: %zu bytes are too many to gather through the launcher", link->base.rank, size);
    ControlHeader header = {CONTROL_VERSION, (uint16_t)kind, (uint32_t)size};
    send_bytes(link, &header, sizeof header);
    send_bytes(link, payload, size);
}

static void receive_bytes(const Link *link, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(link->fd, (char *)bytes + done, size - done, 0);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            fail_orphaned(link);
    }
}

static Blob receive_blob(const Link *link)
{
    ControlHeader header;
    receive_bytes(link, &header, sizeof header);
    Blob blob = {link_allocate(header.size), header.size};
    receive_bytes(link, blob.bytes, blob.size);
    return blob;
}

/* A thread of its own, because every worker may be deep in a long method when the launcher dies. */
static void *watch_launcher(void *argument)
{
    const Link *link = argument;
    struct pollfd watched[] = {{.fd = link->dismiss_watchdog, .events = POLLIN},
                               {.fd = link->fd, .events = POLLRDHUP}};
    while (poll(watched, 2, -1) <= 0)
        continue;
    if (!watched[0].revents)
        fail_orphaned(link);
    return NULL;
}

static void start_watchdog(Link *link)
{
    link->dismiss_watchdog = eventfd(0, EFD_CLOEXEC);
    int error =
        link->dismiss_watchdog < 0 ? errno : pthread_create(&link->watchdog, NULL, watch_launcher, link);
    if (error)
        link_fail("rank %d: cannot watch the launcher: %s", link->base.rank, strerror(error));
}

static void stop_watchdog(const Link *link)
{
    eventfd_write(link->dismiss_watchdog, 1);
    pthread_join(link->watchdog, NULL);
    close(link->dismiss_watchdog);
}

static bool is_readable(void *link, const struct timespec *patience)
{
    struct pollfd launcher = {.fd = ((Link *)link)->fd, .events = POLLIN};
    return ppoll(&launcher, 1, patience, NULL) > 0;
}

static void gather(Bootstrap *base, Blob own, Blob *blobs, LinkWait wait)
{
    Link *link = (Link *)base;
    send_frame(link, CONTROL_GATHER, own.bytes, own.size);
    link_wait(wait, is_readable, link);
    for (int rank = 0; rank < base->rank_count; rank++)
        blobs[rank] = receive_blob(link);
}

static void leave(Bootstrap *base)
{
    const Link *link = (Link *)base;
    stop_watchdog(link);
    send_frame(link, CONTROL_LEAVE, NULL, 0);
    close(link->fd);
}

Bootstrap *link_to_whimrun(void)
{
    if (!getenv(CONTROL_FD_VARIABLE))
        return NULL;
    Link *link = link_allocate(sizeof *link);
    int rank_count = number_from_environment(RANK_COUNT_VARIABLE, 1, INT_MAX);
    int rank = number_from_environment(RANK_VARIABLE, 0, rank_count - 1);
    link->base = (Bootstrap){rank, rank_count, gather, leave};
    link->fd = number_from_environment(CONTROL_FD_VARIABLE, 0, INT_MAX);
    /* A program that this rank starts is not a member of the job. */
    unsetenv(CONTROL_FD_VARIABLE);
    if (fcntl(link->fd, F_SETFD, FD_CLOEXEC) != 0)
        link_fail("rank %d: %s names descriptor %d, which is closed", rank, CONTROL_FD_VARIABLE, link->fd);
    send_frame(link, CONTROL_JOIN, NULL, 0);
    start_watchdog(link);
    return &link->base;
}
