#include "core/buffer.h"

#include "core/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <whimbrel/message.h>

typedef struct {
    _Alignas(WHIM_ALIGNMENT) atomic_size_t references;
    size_t capacity;
} BufferHeader;

_Static_assert(_Alignof(max_align_t) >= WHIM_ALIGNMENT, "malloc aligns buffers and messages");

void *whim_buffer_alloc(size_t size)
{
    BufferHeader *header = memory_alloc(checked_sum(sizeof *header, size));
    atomic_init(&header->references, 1);
    header->capacity = size;
    return header + 1;
}

void whim_buffer_free(void *buffer)
{
    if (!buffer)
        return;
    BufferHeader *header = (BufferHeader *)buffer - 1;
    if (atomic_fetch_sub_explicit(&header->references, 1, memory_order_acq_rel) == 1)
        free(header);
}

void *buffer_retain(void *buffer)
{
    atomic_fetch_add_explicit(&((BufferHeader *)buffer - 1)->references, 1, memory_order_relaxed);
    return buffer;
}

void *buffer_copy_of(const void *bytes, size_t size)
{
    return memcpy(whim_buffer_alloc(size), bytes, size);
}

size_t buffer_capacity(const void *buffer)
{
    return ((const BufferHeader *)buffer - 1)->capacity;
}
