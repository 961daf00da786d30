/* Buffered, checksummed files. */
#ifndef WHIM_CHECKPOINT_FILE_H
#define WHIM_CHECKPOINT_FILE_H

#include "checkpoint/status.h"

#include <signal.h>
#include <xxhash.h>

typedef struct {
    uint64_t size, checksum;
} Seal;

typedef struct {
    int descriptor;
    int error; /* the first errno; nothing is written after it */
    XXH3_state_t *hash;
    uint64_t size;
    char *buffer;
    size_t filled;
    sigset_t old_mask;
} Writer;

/* The file must not exist. With a NULL path the writer only sums. Errors wait for writer_close. */
void writer_open(Writer *writer, const char *path);
/* A PackStream's function, whose context is a Writer. */
void writer_put(void *context, void *bytes, size_t size);
/* Returns 0 once the bytes are on disk, or else an errno. */
int writer_close(Writer *writer, Seal *seal);

typedef struct {
    const char *path;
    int descriptor;
    uint64_t size;
    uint64_t position; /* of the next byte to get; the caller may set it */
    char *buffer;
    uint64_t buffered_from;
    size_t buffered;
} Reader;

/* The path must outlive the reader. After a failure there is nothing to close. */
bool reader_open(Reader *reader, const char *path, Status *status);
bool reader_get(Reader *reader, void *bytes, size_t size, Status *status);
/* Reads the whole file, and fails unless it matches. */
bool reader_verify(Reader *reader, Seal seal, Status *status);
void reader_close(Reader *reader);

#endif
