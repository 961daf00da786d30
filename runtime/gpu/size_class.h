/* The sizes that pools hand out: eight to each doubling, so a block is under an eighth larger than asked. */
#ifndef WHIMBREL_GPU_SIZE_CLASS_H
#define WHIMBREL_GPU_SIZE_CLASS_H

#include <stddef.h>

enum {
    SMALLEST_BLOCK_BITS = 9,
    LARGEST_BLOCK_BITS = 60,
    SIZE_STEP_BITS = 3,
    SIZE_STEPS = 1 << SIZE_STEP_BITS,
    SIZE_CLASSES = (LARGEST_BLOCK_BITS - SMALLEST_BLOCK_BITS) * SIZE_STEPS + 1,
};

constexpr size_t SMALLEST_BLOCK = (size_t)1 << SMALLEST_BLOCK_BITS;
constexpr size_t LARGEST_BLOCK = (size_t)1 << LARGEST_BLOCK_BITS;

static inline size_t size_of_class(int size_class)
{
    size_t steps = (size_t)SIZE_STEPS + (size_t)(size_class % SIZE_STEPS);
    return steps << (SMALLEST_BLOCK_BITS - SIZE_STEP_BITS + size_class / SIZE_STEPS);
}

/* The smallest class that holds `size`, which is at most LARGEST_BLOCK. */
static inline int class_of_size(size_t size)
{
    if (size <= SMALLEST_BLOCK)
        return 0;
    int top_bit = 63 - __builtin_clzll(size - 1);
    int step = (int)((size - 1) >> (top_bit - SIZE_STEP_BITS)) - SIZE_STEPS;
    return (top_bit - SMALLEST_BLOCK_BITS) * SIZE_STEPS + step + 1;
}

#endif
