/* Ordinary heap memory for the GPU layer's own records. */
#ifndef WHIMBREL_GPU_HOST_MEMORY_H
#define WHIMBREL_GPU_HOST_MEMORY_H

#include <stdlib.h>
#include <whimbrel/job.h>

static inline void *whim_resize(void *block, size_t count, size_t size)
{
    void *resized = count && size ? reallocarray(block, count, size) : realloc(block, 1);
    if (!resized)
        whim_abort("out of memory for %zu items of %zu bytes", count, size);
    return resized;
}

static inline void *whim_allocate(size_t count, size_t size)
{
    return whim_resize(NULL, count, size);
}

#endif
