/* What a freed block waits for. Any worker may call. */
#ifndef WHIMBREL_GPU_FENCE_H
#define WHIMBREL_GPU_FENCE_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>
#include <whimbrel/gpu.h>

/* A point in a stream, shared by the blocks that wait for it. */
typedef struct Fence Fence;

/* At most one for each stream. A zeroed set is empty. */
typedef struct {
    Fence **fences;
    size_t count, capacity;
} FenceSet;

/* Pointers hide in kernels' arguments, so nobody knows which streams use a block. But a stream that has
 * queued nothing since the block was handed out cannot, and this tells them apart. */
typedef struct StreamActivity {
    void *native;
    _Atomic uint64_t latest;    /* the device's clock when it last queued work */
    atomic_bool may_be_queuing; /* the program has taken `native`, and has reported no launch since */
    atomic_bool is_past_fence;  /* it has queued work since `fence` was recorded */
    Fence *fence;               /* NULL before the first */
    LIST_ENTRY(StreamActivity) link;
} StreamActivity;

typedef struct {
    _Atomic uint64_t clock; /* counts the blocks handed out */
    pthread_mutex_t lock;   /* guards the rest, and all fences; never held while waiting */
    LIST_HEAD(, StreamActivity) streams;
    Fence *spare;
} Fences;

void fences_init(Fences *fences);
void fences_destroy(WhimDevice *device);
/* The time of a block that is being handed out. */
uint64_t fences_tick(Fences *fences);

void activity_begin(WhimStream *stream);
/* The stream must have drained. */
void activity_end(WhimStream *stream);
/* After queuing work. */
void activity_note(WhimStream *stream);

/* Adds the end of `stream`, and the end of every other stream that has queued work at or after `since`. With
 * UINT64_MAX, of no other. */
void fence_set_add(FenceSet *set, WhimStream *stream, uint64_t since);
/* Whether all have been passed, leaving aside that of the driver's stream `except`, which may be NULL. */
bool fence_set_is_passed(FenceSet *set, WhimDevice *device, const void *except);
/* Later work on the stream waits for them. */
void fence_set_hold_back(FenceSet *set, WhimStream *stream);
/* Waits for them, and leaves the set empty. */
void fence_set_clear(FenceSet *set, WhimDevice *device);

#endif
