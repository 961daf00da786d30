#include "net/bootstrap.h"

#include "net/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum { NO_LAUNCHER = -1, SHORTEST_NAP_NS = 10000, LONGEST_NAP_NS = 1000000 };

struct Bootstrap {
    int rank, rank_count;
    int fd;
    pthread_t watchdog;
    int dismiss_watchdog; /* an eventfd */
};

__attribute__((noreturn, format(printf, 1, 2))) static void fail(const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "whimbrel: %s\n", cause);
    _exit(1);
}

__attribute__((noreturn)) static void fail_orphaned(const Bootstrap *bootstrap)
{
    fail("rank %d: the launcher has gone", bootstrap->rank);
}

static void *allocate(size_t size)
{
    void *block = calloc(1, size ? size : 1);
    if (!block)
        fail("out of memory for %zu bytes", size);
    return block;
}

static int number_from_environment(const char *name, int least, int most)
{
    const char *text = getenv(name);
    if (!text)
        fail("%s is set but %s is not", CONTROL_FD_VARIABLE, name);
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        fail("%s is '%s', not a number from %d to %d", name, text, least, most);
    return (int)value;
}

static void send_bytes(const Bootstrap *bootstrap, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(bootstrap->fd, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EPIPE || errno == ECONNRESET)
            fail_orphaned(bootstrap);
        else if (errno != EINTR)
            fail("rank %d: cannot write to the launcher: %s", bootstrap->rank, strerror(errno));
    }
}

static void send_frame(const Bootstrap *bootstrap, ControlKind kind, const void *payload, size_t size)
{
    if (size > CONTROL_LARGEST_PAYLOAD)
        fail("rank %d: %zu bytes are too many to gather through the launcher", bootstrap->rank, size);
    ControlHeader header = {CONTROL_VERSION, (uint16_t)kind, (uint32_t)size};
    send_bytes(bootstrap, &header, sizeof header);
    send_bytes(bootstrap, payload, size);
}

static void receive_bytes(const Bootstrap *bootstrap, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = recv(bootstrap->fd, (char *)bytes + done, size - done, 0);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            fail_orphaned(bootstrap);
    }
}

static Blob receive_blob(const Bootstrap *bootstrap)
{
    ControlHeader header;
    receive_bytes(bootstrap, &header, sizeof header);
    Blob blob = {allocate(header.size), header.size};
    receive_bytes(bootstrap, blob.bytes, blob.size);
    return blob;
}

/* Naps grow while `progress` finds nothing, so that waiting ranks leave the cores to the late ones. */
static void progress_until_readable(const Bootstrap *bootstrap, BootstrapProgress progress, void *context)
{
    struct pollfd launcher = {.fd = bootstrap->fd, .events = POLLIN};
    struct timespec nap = {0, 0};
    do {
        if (progress(context))
            nap.tv_nsec = 0;
        else if (nap.tv_nsec < LONGEST_NAP_NS)
            nap.tv_nsec = 2 * nap.tv_nsec + SHORTEST_NAP_NS;
    } while (ppoll(&launcher, 1, &nap, NULL) <= 0);
}

/* A thread of its own, because every worker may be deep in a long method when the launcher dies. */
static void *watch_launcher(void *argument)
{
    const Bootstrap *bootstrap = argument;
    struct pollfd watched[] = {{.fd = bootstrap->dismiss_watchdog, .events = POLLIN},
                               {.fd = bootstrap->fd, .events = POLLRDHUP}};
    while (poll(watched, 2, -1) <= 0)
        continue;
    if (!watched[0].revents)
        fail_orphaned(bootstrap);
    return NULL;
}

static void start_watchdog(Bootstrap *bootstrap)
{
    bootstrap->dismiss_watchdog = eventfd(0, EFD_CLOEXEC);
    int error = bootstrap->dismiss_watchdog < 0
                    ? errno
                    : pthread_create(&bootstrap->watchdog, NULL, watch_launcher, bootstrap);
    if (error)
        fail("rank %d: cannot watch the launcher: %s", bootstrap->rank, strerror(error));
}

static void stop_watchdog(const Bootstrap *bootstrap)
{
    eventfd_write(bootstrap->dismiss_watchdog, 1);
    pthread_join(bootstrap->watchdog, NULL);
    close(bootstrap->dismiss_watchdog);
}

Bootstrap *bootstrap_open(void)
{
    Bootstrap *bootstrap = allocate(sizeof *bootstrap);
    bootstrap->rank_count = 1;
    bootstrap->fd = NO_LAUNCHER;
    if (!getenv(CONTROL_FD_VARIABLE))
        return bootstrap;

    bootstrap->rank_count = number_from_environment(RANK_COUNT_VARIABLE, 1, INT_MAX);
    bootstrap->rank = number_from_environment(RANK_VARIABLE, 0, bootstrap->rank_count - 1);
    bootstrap->fd = number_from_environment(CONTROL_FD_VARIABLE, 0, INT_MAX);
    /* A program that this rank starts is not a member of the job. */
    unsetenv(CONTROL_FD_VARIABLE);
    if (fcntl(bootstrap->fd, F_SETFD, FD_CLOEXEC) != 0)
        fail("rank %d: %s names descriptor %d, which is closed", bootstrap->rank, CONTROL_FD_VARIABLE,
             bootstrap->fd);
    setvbuf(stdout, NULL, _IOLBF, 0);

    send_frame(bootstrap, CONTROL_JOIN, NULL, 0);
    start_watchdog(bootstrap);
    return bootstrap;
}

void bootstrap_close(Bootstrap *bootstrap)
{
    if (bootstrap->fd != NO_LAUNCHER) {
        stop_watchdog(bootstrap);
        send_frame(bootstrap, CONTROL_LEAVE, NULL, 0);
        close(bootstrap->fd);
    }
    free(bootstrap);
}

int bootstrap_rank(const Bootstrap *bootstrap)
{
    return bootstrap->rank;
}

int bootstrap_rank_count(const Bootstrap *bootstrap)
{
    return bootstrap->rank_count;
}

Blob *bootstrap_allgather(Bootstrap *bootstrap, const void *bytes, size_t size, BootstrapProgress progress,
                          void *context)
{
    Blob *blobs = allocate((size_t)bootstrap->rank_count * sizeof *blobs);
    if (bootstrap->fd == NO_LAUNCHER) {
        blobs[0] = (Blob){allocate(size), size};
        if (size)
            memcpy(blobs[0].bytes, bytes, size);
        return blobs;
    }
    send_frame(bootstrap, CONTROL_GATHER, bytes, size);
    if (progress)
        progress_until_readable(bootstrap, progress, context);
    for (int rank = 0; rank < bootstrap->rank_count; rank++)
        blobs[rank] = receive_blob(bootstrap);
    return blobs;
}

void bootstrap_free_blobs(const Bootstrap *bootstrap, Blob *blobs)
{
    for (int rank = 0; rank < bootstrap->rank_count; rank++)
        free(blobs[rank].bytes);
    free(blobs);
}

void bootstrap_barrier(Bootstrap *bootstrap, BootstrapProgress progress, void *context)
{
    bootstrap_free_blobs(bootstrap, bootstrap_allgather(bootstrap, NULL, 0, progress, context));
}
