/* How a stream's progress re-enters the scheduler. */
#ifndef WHIMBREL_GPU_COMPLETION_H
#define WHIMBREL_GPU_COMPLETION_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>
#include <whimbrel/gpu.h>

typedef struct Completion Completion;

/* A stream's notifications. Each has a host function, which an idle worker may forestall. */
typedef struct {
    pthread_mutex_t lock; /* host functions take it, so it is never held across a call to the driver */
    STAILQ_HEAD(, Completion) waiting;
    uint64_t queued, announced;
    _Atomic uint64_t called; /* host functions so far */
} Completions;

void completions_init(Completions *completions);
void completions_destroy(Completions *completions);

/* The number queued so far, or 0 if all of those have been announced. Any thread. */
uint64_t completions_awaited(Completions *completions);

/* Announces those streams of a WhimDevice that have drained. CUDA's thread for host functions can take 80 us
 * to wake. */
void completions_collect(void *context);

/* Calls run(context) on this worker, between methods, once all that the stream holds now has completed.
 * The stream may be gone by then. */
void stream_then(WhimStream *stream, void (*run)(void *context), void *context);

#endif
