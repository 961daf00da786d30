#include "harness/capture.h"

#include "launcher/require.h"

#include <event2/buffer.h>
#include <fcntl.h>
#include <unistd.h>

static bool read_some(Capture *capture)
{
    if (evbuffer_read(capture->kept, capture->read_fd, -1) <= 0)
        return false;
    size_t size = evbuffer_get_length(capture->kept);
    if (size > capture->limit) {
        capture->dropped += size - capture->limit;
        evbuffer_drain(capture->kept, size - capture->limit);
    }
    return true;
}

static void on_readable(evutil_socket_t, short, void *capture)
{
    read_some(capture);
}

/* The write end stays open here too, so the loop never sees the end of the stream. */
void capture_open(Capture *capture, struct event_base *loop, size_t limit)
{
    int ends[2];
    require_success(pipe2(ends, O_CLOEXEC));
    require_success(evutil_make_socket_nonblocking(ends[0]));
    *capture = (Capture){.read_fd = ends[0], .write_fd = ends[1], .limit = limit};
    capture->kept = require(evbuffer_new());
    capture->readable = require(event_new(loop, ends[0], EV_READ | EV_PERSIST, on_readable, capture));
    require_success(event_add(capture->readable, NULL));
}

Captured capture_close(Capture *capture)
{
    while (read_some(capture))
        continue;
    size_t size = evbuffer_get_length(capture->kept);
    Captured captured = {require(malloc(size + 1)), size, capture->dropped};
    evbuffer_copyout(capture->kept, captured.bytes, size);
    evbuffer_free(capture->kept);
    event_free(capture->readable);
    close(capture->read_fd);
    close(capture->write_fd);
    return captured;
}
