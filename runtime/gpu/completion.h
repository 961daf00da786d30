/* How a stream's progress re-enters the scheduler. */
#ifndef WHIMBREL_GPU_COMPLETION_H
#define WHIMBREL_GPU_COMPLETION_H

#include <whimbrel/gpu.h>

/* Calls run(context) on this worker, between methods, once all that the stream holds now has completed.
 * The stream may be gone by then. */
void stream_then(WhimStream *stream, void (*run)(void *context), void *context);

#endif
