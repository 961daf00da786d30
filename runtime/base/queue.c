#include "base/queue.h"

#include <stdlib.h>

static bool precedes(const HeapItem *left, const HeapItem *right)
{
    return left->key != right->key ? left->key < right->key : left->arrival < right->arrival;
}

void heap_push(Heap *heap, int64_t key, void *value)
{
    heap->items = memory_reserve(heap->items, &heap->capacity, heap->count + 1, sizeof *heap->items);
    HeapItem item = {key, heap->arrivals++, value};
    size_t at = heap->count++;
    for (; at > 0 && precedes(&item, &heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

void *heap_pop(Heap *heap)
{
    void *first = heap->items[0].value;
    HeapItem item = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        if (child + 1 < heap->count && precedes(&heap->items[child + 1], &heap->items[child]))
            child++;
        if (!precedes(&heap->items[child], &item))
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = item;
    return first;
}

void heap_close(Heap *heap)
{
    free(heap->items);
    *heap = (Heap){};
}
