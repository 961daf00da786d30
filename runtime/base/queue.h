/* Containers of messages for one thread. A zeroed one is empty. */
#ifndef WHIM_BASE_QUEUE_H
#define WHIM_BASE_QUEUE_H

#include "base/message.h"

typedef struct {
    Message *first, *last;
} Fifo;

static inline void fifo_push(Fifo *fifo, Message *message)
{
    message->next = NULL;
    *(fifo->first ? &fifo->last->next : &fifo->first) = message;
    fifo->last = message;
}

/* NULL if empty. */
static inline Message *fifo_pop(Fifo *fifo)
{
    Message *message = fifo->first;
    if (message)
        fifo->first = message->next;
    return message;
}

typedef struct {
    int64_t key;
    uint64_t arrival;
    void *value;
} HeapItem;

/* The lowest key comes out first, and equal keys in order of arrival. */
typedef struct {
    HeapItem *items;
    size_t count, capacity;
    uint64_t arrivals;
} Heap;

void heap_push(Heap *heap, int64_t key, void *value);
/* The heap must not be empty. */
void *heap_pop(Heap *heap);
/* Frees the heap's own memory. */
void heap_close(Heap *heap);

/* The messages ready to run. Most have priority 0, and those bypass the heap. */
typedef struct {
    Fifo ordinary;
    Heap prioritised;
    size_t count;
} RunQueue;

static inline void run_queue_push(RunQueue *queue, Message *message)
{
    queue->count++;
    if (message->envelope.priority == 0)
        fifo_push(&queue->ordinary, message);
    else
        heap_push(&queue->prioritised, message->envelope.priority, message);
}

/* These need a queue that is not empty. */
static inline bool run_queue_heap_goes_first(const RunQueue *queue)
{
    return !queue->ordinary.first || (queue->prioritised.count && queue->prioritised.items[0].key < 0);
}

static inline int32_t run_queue_priority(const RunQueue *queue)
{
    return run_queue_heap_goes_first(queue) ? (int32_t)queue->prioritised.items[0].key : 0;
}

static inline const Message *run_queue_next(const RunQueue *queue)
{
    return run_queue_heap_goes_first(queue) ? queue->prioritised.items[0].value : queue->ordinary.first;
}

static inline Message *run_queue_pop(RunQueue *queue)
{
    queue->count--;
    return run_queue_heap_goes_first(queue) ? heap_pop(&queue->prioritised) : fifo_pop(&queue->ordinary);
}

#endif
