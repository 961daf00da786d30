#include "io/chunks.h"

#include <pthread.h>
#include <whimbrel.h>

typedef struct {
    size_t records;
    ChunkWork *work;
    void *context;
    pthread_mutex_t lock; /* guards the rest */
    size_t failed_chunk;
    Failure *failure;
} Chunks;

static void run_chunk(void *context, size_t chunk)
{
    Chunks *chunks = context;
    size_t first = chunk * CHUNK_RECORDS;
    size_t left = chunks->records - first;
    Failure failure;
    if (chunks->work(chunks->context, first, left < CHUNK_RECORDS ? left : CHUNK_RECORDS, &failure))
        return;
    pthread_mutex_lock(&chunks->lock);
    if (chunk < chunks->failed_chunk) {
        chunks->failed_chunk = chunk;
        *chunks->failure = failure;
    }
    pthread_mutex_unlock(&chunks->lock);
}

bool for_each_chunk(size_t records, ChunkWork *work, void *context, Failure *failure)
{
    Chunks chunks = {records, work, context, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX, failure};
    whim_parallel_for(chunk_count(records), run_chunk, &chunks);
    pthread_mutex_destroy(&chunks.lock);
    return chunks.failed_chunk == SIZE_MAX;
}
