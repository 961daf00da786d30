#ifndef WHIMBREL_GPU_STREAM_H
#define WHIMBREL_GPU_STREAM_H

#include "gpu/completion.h"
#include "gpu/fence.h"
#include "gpu/journal.h"

#include <sys/queue.h>
#include <whimbrel/gpu.h>

typedef struct {
    void *block;
    size_t size;
} Scratch;

struct WhimStream {
    WhimDevice *device;
    void *native;
    /* Runs the host functions. They would stall `native`, and on a shared side stream they would queue
     * behind another stream's slow work. */
    void *side;
    void *event; /* recorded afresh for each wait */
    Scratch scratch, block_scratch;
    StreamActivity activity;
    Journal journal;
    Completions completions;
    LIST_ENTRY(WhimStream) link;
};

/* Later work on the driver's stream `follower` waits for what `leader` holds now. One of the two belongs
 * to `stream`, which the caller owns. */
void stream_order(WhimStream *stream, void *follower, void *leader);

/* Grows one of the stream's two, whose contents are then lost. */
void *scratch_reserve(WhimStream *stream, Scratch *scratch, size_t size);
/* Holds up the worker until the copy is done. */
void stream_copy_now(WhimStream *stream, void *to, const void *from, size_t size);

#endif
