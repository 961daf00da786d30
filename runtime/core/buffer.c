#include "core/buffer.h"

#include "core/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <whimbrel/message.h>

typedef struct {
    _Alignas(WHIM_ALIGNMENT) atomic_size_t references;
    size_t capacity; /* as asked for */
} BufferHeader;

_Static_assert(_Alignof(max_align_t) >= WHIM_ALIGNMENT, "malloc aligns buffers and messages");

/* malloc gives large blocks back to the kernel, and faulting their pages in again takes several times as long
 * as filling them. So the latest few are kept. */
enum { LEAST_KEPT_SIZE = 1 << 20, MOST_KEPT_SIZE = 1 << 27, KEPT_BLOCKS = 8 };

static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;
static BufferHeader *kept[KEPT_BLOCKS];
static size_t next_to_replace;

static bool is_kept_size(size_t size)
{
    return size >= LEAST_KEPT_SIZE && size <= MOST_KEPT_SIZE;
}

/* Sizes that differ a little share a power of two. Pages that are never touched cost no memory. */
static size_t room_for(size_t size)
{
    return is_kept_size(size) ? (size_t)1 << (64 - __builtin_clzll(size - 1)) : size;
}

static BufferHeader *take_kept(size_t size)
{
    BufferHeader *header = NULL;
    pthread_mutex_lock(&kept_lock);
    for (size_t slot = 0; slot < KEPT_BLOCKS && !header; slot++) {
        if (kept[slot] && room_for(kept[slot]->capacity) == room_for(size)) {
            header = kept[slot];
            kept[slot] = NULL;
        }
    }
    pthread_mutex_unlock(&kept_lock);
    return header;
}

/* Returns the block that had to make way, if any. */
static BufferHeader *keep(BufferHeader *header)
{
    pthread_mutex_lock(&kept_lock);
    size_t slot = 0;
    while (slot < KEPT_BLOCKS && kept[slot])
        slot++;
    if (slot == KEPT_BLOCKS)
        slot = next_to_replace++ % KEPT_BLOCKS;
    BufferHeader *replaced = kept[slot];
    kept[slot] = header;
    pthread_mutex_unlock(&kept_lock);
    return replaced;
}

void *whim_buffer_alloc(size_t size)
{
    BufferHeader *header = is_kept_size(size) ? take_kept(size) : NULL;
    if (!header)
        header = memory_alloc(checked_sum(sizeof *header, room_for(size)));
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
        free(is_kept_size(header->capacity) ? keep(header) : header);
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
