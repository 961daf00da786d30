/* Collects what a run writes to a pipe, in bounded memory. */
#ifndef WHIM_HARNESS_CAPTURE_H
#define WHIM_HARNESS_CAPTURE_H

#include <event2/event.h>
#include <stddef.h>

/* The end of a stream. */
typedef struct {
    char *bytes;
    size_t size;
    size_t dropped; /* how many bytes came before */
} Captured;

typedef struct {
    int write_fd; /* for the child; closed on exec */
    int read_fd;
    struct event *readable;
    struct evbuffer *kept;
    size_t limit, dropped;
} Capture;

/* Keeps the last `limit` bytes. The capture must not move until it is closed. */
void capture_open(Capture *capture, struct event_base *loop, size_t limit);
/* Call once the writer has gone. The caller frees the bytes. */
Captured capture_close(Capture *capture);

#endif
