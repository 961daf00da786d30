#include "base/queue.h"

#include <stdlib.h>

/* A large heap waits for memory at each level, and this halves their number. */
enum { CHILDREN = 4 };

static bool precedes(const HeapItem *left, const HeapItem *right)
{
    return left->key != right->key ? left->key < right->key : left->arrival < right->arrival;
}

void heap_push(Heap *heap, int64_t key, void *value)
{
    heap->items = memory_reserve(heap->items, &heap->capacity, heap->count + 1, sizeof *heap->items);
    HeapItem item = {key, heap->arrivals++, value};
    size_t at = heap->count++;
    for (; at > 0 && precedes(&item, &heap->items[(at - 1) / CHILDREN]); at = (at - 1) / CHILDREN)
        heap->items[at] = heap->items[(at - 1) / CHILDREN];
    heap->items[at] = item;
}

/* Also asks for their children, one family of which comes next. */
static size_t first_among_siblings(const Heap *heap, size_t eldest)
{
    size_t first = eldest;
    for (size_t at = eldest; at < eldest + CHILDREN && at < heap->count; at++) {
        if (CHILDREN * (at + 1) < heap->count) {
            __builtin_prefetch(&heap->items[CHILDREN * at + 1]);
            __builtin_prefetch(&heap->items[CHILDREN * (at + 1)]);
        }
        first = precedes(&heap->items[at], &heap->items[first]) ? at : first;
    }
    return first;
}

void *heap_pop(Heap *heap)
{
    void *first = heap->items[0].value;
    HeapItem item = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = CHILDREN * at + 1) {
        child = first_among_siblings(heap, child);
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
