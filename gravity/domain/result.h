/* How the driver waits for a command. */
#ifndef GRAVITY_DOMAIN_RESULT_H
#define GRAVITY_DOMAIN_RESULT_H

#include <string.h>
#include <whimbrel.h>

/* Waits for a result of a known size, and frees the future. */
static inline void take_result(WhimFuture *future, void *result, size_t size)
{
    const void *data = whim_wait(future);
    if (whim_future_size(future) != size)
        whim_abort("expected a result of %zu bytes, but got %zu", size, whim_future_size(future));
    if (size)
        memcpy(result, data, size);
    whim_future_free(future);
}

#endif
