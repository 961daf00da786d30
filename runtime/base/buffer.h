/* Buffers are counted, so that a broadcast shares one copy of its data within a process. */
#ifndef WHIM_BASE_BUFFER_H
#define WHIM_BASE_BUFFER_H

#include <whimbrel/pack.h>

/* Adds a reference, which whim_buffer_free drops. Returns the buffer. */
void *buffer_retain(void *buffer);
void *buffer_copy_of(const void *bytes, size_t size);
size_t buffer_capacity(const void *buffer);

/* Begins a buffer that stands in for data outside host memory. */
typedef struct Proxy {
    size_t size;
    void (*pack)(WhimPacker *packer, const struct Proxy *proxy); /* writes the data */
    void (*release)(struct Proxy *proxy);                        /* runs when the last reference goes */
} Proxy;

/* The caller fills in the Proxy. */
void *buffer_create_proxy(size_t size);
bool buffer_is_proxy(const void *buffer);

/* In between, the calling thread keeps a few small buffers for itself. */
void buffers_open_thread(void);
void buffers_close_thread(void);
/* Gives back the large buffers that were kept for reuse. */
void buffers_close(void);

#endif
