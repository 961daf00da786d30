#include "base/memory.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <whimbrel/job.h>

static void *require(void *block, size_t size)
{
    if (!block)
        whim_abort("out of memory for %zu bytes", size);
    return block;
}

size_t checked_product(size_t count, size_t item_size)
{
    size_t size;
    if (ckd_mul(&size, count, item_size))
        whim_abort("%zu items of %zu bytes overflow a size", count, item_size);
    return size;
}

size_t checked_sum(size_t first, size_t second)
{
    size_t size;
    if (ckd_add(&size, first, second))
        whim_abort("%zu and %zu bytes overflow a size", first, second);
    return size;
}

void *memory_alloc(size_t size)
{
    return require(malloc(size ? size : 1), size);
}

void *memory_zeroed(size_t count, size_t item_size)
{
    size_t size = checked_product(count, item_size);
    return require(calloc(1, size ? size : 1), size);
}

void *memory_zeroed_aligned(size_t size, size_t alignment)
{
    return memset(require(aligned_alloc(alignment, round_up(size, alignment)), size), 0, size);
}

void *memory_reserve(void *items, size_t *capacity, size_t count, size_t item_size)
{
    enum { LEAST_CAPACITY = 4 };
    if (items && count <= *capacity)
        return items;
    size_t doubled = *capacity ? 2 * *capacity : LEAST_CAPACITY;
    *capacity = count > doubled ? count : doubled;
    size_t size = checked_product(*capacity, item_size);
    return require(realloc(items, size ? size : 1), size);
}

char *memory_copy_text(const char *text)
{
    return require(strdup(text), strlen(text) + 1);
}
