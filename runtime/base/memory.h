/* Allocation that ends the job instead of returning NULL. */
#ifndef WHIM_BASE_MEMORY_H
#define WHIM_BASE_MEMORY_H

#include <stddef.h>
#include <string.h>

/* For the few functions that every message passes through. */
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

enum { CACHE_LINE = 64 };

[[gnu::returns_nonnull]] void *memory_alloc(size_t size);
[[gnu::returns_nonnull]] void *memory_zeroed(size_t count, size_t item_size);
[[gnu::returns_nonnull]] void *memory_zeroed_aligned(size_t size, size_t alignment);
[[gnu::returns_nonnull]] char *memory_copy_text(const char *text);
/* Grows an array geometrically until *capacity is at least `count`. */
[[gnu::returns_nonnull]] void *memory_reserve(void *items, size_t *capacity, size_t count, size_t item_size);

size_t checked_product(size_t count, size_t item_size);
size_t checked_sum(size_t first, size_t second);

/* `alignment` is a power of two. */
static inline size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

/* memcpy for bytes that have just been written. Its wide loads would wait until the narrower stores have
 * reached the cache. */
static ALWAYS_INLINE void memory_copy_small(void *to, const void *from, size_t size)
{
    enum { WORD = 8, MOST_WORDS = 8 };
    if (size % WORD != 0 || size > MOST_WORDS * WORD) {
        memcpy(to, from, size);
        return;
    }
    for (size_t at = 0; at < size; at += WORD)
        memcpy((char *)to + at, (const char *)from + at, WORD);
}

#endif
