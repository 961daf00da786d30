/* Allocation that ends the job instead of returning NULL. */
#ifndef WHIM_CORE_MEMORY_H
#define WHIM_CORE_MEMORY_H

#include <stddef.h>

enum { CACHE_LINE = 64 };

__attribute__((returns_nonnull)) void *memory_alloc(size_t size);
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t item_size);
__attribute__((returns_nonnull)) void *memory_zeroed_aligned(size_t size, size_t alignment);
/* Grows an array geometrically until *capacity is at least `count`. */
__attribute__((returns_nonnull)) void *memory_reserve(void *items, size_t *capacity, size_t count,
                                                      size_t item_size);

size_t checked_product(size_t count, size_t item_size);
size_t checked_sum(size_t first, size_t second);

/* `alignment` is a power of two. */
static inline size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

#endif
