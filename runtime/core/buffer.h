/* Buffers are counted, so that a broadcast shares one copy of its data within a process. */
#ifndef WHIM_CORE_BUFFER_H
#define WHIM_CORE_BUFFER_H

#include <stddef.h>

/* Adds a reference, which whim_buffer_free drops. Returns the buffer. */
void *buffer_retain(void *buffer);
void *buffer_copy_of(const void *bytes, size_t size);
size_t buffer_capacity(const void *buffer);

#endif
