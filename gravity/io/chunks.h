/* Spreads work on a run of records over the idle workers. */
#ifndef GRAVITY_IO_CHUNKS_H
#define GRAVITY_IO_CHUNKS_H

#include "io/failure.h"

#include <stddef.h>

/* Few enough that a chunk's bytes stay in cache between conversion and the system call. */
enum { CHUNK_RECORDS = 8192 };

static inline size_t chunk_count(size_t records)
{
    return (records + CHUNK_RECORDS - 1) / CHUNK_RECORDS;
}

typedef bool ChunkWork(void *context, size_t first, size_t count, Failure *failure);

/* Of several failures, reports the one nearest the start, whichever happened first. */
bool for_each_chunk(size_t records, ChunkWork *work, void *context, Failure *failure);

#endif
