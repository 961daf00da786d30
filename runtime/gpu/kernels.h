/* What is known of the program's kernels. */
#ifndef WHIMBREL_GPU_KERNELS_H
#define WHIMBREL_GPU_KERNELS_H

#include "base/table.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock; /* held across the queries too */
    Table kernels;        /* by function */
    Table shapes;         /* by function, threads and shared bytes */
    size_t most_shared;   /* that a block's scratch may take */
} KernelCache;

void kernel_cache_init(KernelCache *cache, size_t most_shared);
void kernel_cache_destroy(KernelCache *cache);

#endif
