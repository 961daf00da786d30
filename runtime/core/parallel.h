/* The helpers' side of whim_parallel_for. */
#ifndef WHIM_CORE_PARALLEL_H
#define WHIM_CORE_PARALLEL_H

#include "base/memory.h"

#include <stdatomic.h>

/* Each worker has one, for the loops that it calls. A helper counts itself in before it checks `open`, and
 * the caller reuses the loop only when it is closed and has no helpers. */
typedef struct {
    alignas(CACHE_LINE) atomic_size_t next_task;
    atomic_int helpers;
    atomic_bool open; /* until the last task is taken */
    size_t count;
    void (*body)(void *context, size_t task);
    void *context;
} Loop;

struct Worker;

bool parallel_wants_help(void);
/* Takes tasks of an open loop until they run out or a message is ready. Returns whether a loop was open. */
bool parallel_help(struct Worker *worker);

#endif
