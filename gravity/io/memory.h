/* Host memory for the driver and the pieces. Running out ends the job. */
#ifndef GRAVITY_IO_MEMORY_H
#define GRAVITY_IO_MEMORY_H

#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <whimbrel.h>

/* In bytes, swap included. */
static inline double host_memory(void)
{
    struct sysinfo host = {};
    sysinfo(&host);
    return ((double)host.totalram + (double)host.totalswap) * host.mem_unit;
}

/* Zeroed, and never NULL even for no items. */
static inline void *allocate(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    if (!block)
        whim_abort("out of memory for %zu items of %zu bytes", count, size);
    return block;
}

static inline void *duplicate(const void *items, size_t count, size_t size)
{
    void *copy = allocate(count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

#endif
