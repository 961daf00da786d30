#include "checkpoint/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <whimbrel/job.h>

enum { BUFFER_SIZE = 256 << 10, CREATION_ATTEMPTS = 30, NANOSECONDS_BETWEEN_ATTEMPTS = 100000000 };

static XXH3_state_t *begin_hash(void)
{
    XXH3_state_t *hash = XXH3_createState();
    if (!hash)
        whim_abort("out of memory for a checksum");
    XXH3_64bits_reset(hash);
    return hash;
}

static uint64_t end_hash(XXH3_state_t *hash)
{
    uint64_t checksum = XXH3_64bits_digest(hash);
    XXH3_freeState(hash);
    return checksum;
}

/* A network file system may be slow to show a folder that another host has made. */
static int create(const char *path)
{
    for (int attempt = 1;; attempt++) {
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != ENOENT || attempt == CREATION_ATTEMPTS)
            return descriptor;
        nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN_ATTEMPTS}, NULL);
    }
}

/* A write beyond the limit on file sizes would kill the process. With this signal blocked it only fails. */
static sigset_t size_limit_signal(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    return signals;
}

void writer_open(Writer *writer, const char *path)
{
    *writer = (Writer){.hash = begin_hash(), .buffer = memory_alloc(BUFFER_SIZE)};
    sigset_t signals = size_limit_signal();
    pthread_sigmask(SIG_BLOCK, &signals, &writer->old_mask);
    writer->descriptor = path ? create(path) : -1;
    if (path && writer->descriptor < 0)
        writer->error = errno;
}

/* Lets the disk work while the rest is copied. It is only a hint: the closing fsync reports any failure. */
static void start_writeback(const Writer *writer, size_t just_written)
{
    constexpr uint64_t stretch = 4 << 20;
    uint64_t end = writer->size / stretch * stretch;
    if (writer->descriptor >= 0 && end > writer->size - just_written)
        sync_file_range(writer->descriptor, (off_t)(end - stretch), stretch, SYNC_FILE_RANGE_WRITE);
}

/* A piece at a time, so that it is still in the cache for the write that follows its summing. */
static void pass_on(Writer *writer, const char *bytes, size_t size)
{
    while (size > 0 && !writer->error) {
        size_t piece = size < BUFFER_SIZE ? size : BUFFER_SIZE;
        ssize_t written = writer->descriptor < 0 ? (ssize_t)piece : write(writer->descriptor, bytes, piece);
        if (written < 0) {
            writer->error = errno == EINTR ? 0 : errno;
            continue;
        }
        XXH3_64bits_update(writer->hash, bytes, (size_t)written);
        writer->size += (uint64_t)written;
        start_writeback(writer, (size_t)written);
        bytes += written;
        size -= (size_t)written;
    }
}

void writer_put(void *context, void *bytes, size_t size)
{
    Writer *writer = context;
    if (size > BUFFER_SIZE - writer->filled) {
        pass_on(writer, writer->buffer, writer->filled);
        writer->filled = 0;
    }
    if (size >= BUFFER_SIZE) {
        pass_on(writer, bytes, size);
        return;
    }
    memcpy(writer->buffer + writer->filled, bytes, size);
    writer->filled += size;
}

int writer_close(Writer *writer, Seal *seal)
{
    pass_on(writer, writer->buffer, writer->filled);
    if (writer->descriptor >= 0 && !writer->error && fsync(writer->descriptor) != 0)
        writer->error = errno;
    if (writer->descriptor >= 0 && close(writer->descriptor) != 0 && !writer->error)
        writer->error = errno;
    sigset_t signals = size_limit_signal();
    if (writer->error == EFBIG)
        sigtimedwait(&signals, NULL, &(struct timespec){});
    pthread_sigmask(SIG_SETMASK, &writer->old_mask, NULL);
    free(writer->buffer);
    *seal = (Seal){writer->size, end_hash(writer->hash)};
    return writer->error;
}

/* Without O_NONBLOCK, opening a named pipe would wait for ever. */
bool reader_open(Reader *reader, const char *path, Status *status)
{
    *reader = (Reader){.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    struct stat facts;
    if (reader->descriptor < 0 || fstat(reader->descriptor, &facts) != 0) {
        status_fail_on(status, "open", path);
        if (reader->descriptor >= 0)
            close(reader->descriptor);
        return false;
    }
    reader->size = (uint64_t)facts.st_size;
    reader->buffer = memory_alloc(BUFFER_SIZE);
    return true;
}

static bool read_at(const Reader *reader, uint64_t offset, char *bytes, size_t size, Status *status)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(reader->descriptor, bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return status_fail(status, "%s is cut short", reader->path);
        if (got < 0 && errno != EINTR)
            return status_fail_on(status, "read", reader->path);
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool reader_get(Reader *reader, void *bytes, size_t size, Status *status)
{
    uint64_t from = reader->position;
    if (from > reader->size || size > reader->size - from)
        return status_fail(status, "%s is cut short", reader->path);
    reader->position += size;
    if (size >= BUFFER_SIZE)
        return read_at(reader, from, bytes, size, status);
    if (from < reader->buffered_from || from + size > reader->buffered_from + reader->buffered) {
        reader->buffered_from = from;
        reader->buffered = reader->size - from < BUFFER_SIZE ? reader->size - from : BUFFER_SIZE;
        if (!read_at(reader, from, reader->buffer, reader->buffered, status))
            return false;
    }
    memcpy(bytes, reader->buffer + (from - reader->buffered_from), size);
    return true;
}

bool reader_verify(Reader *reader, Seal seal, Status *status)
{
    if (reader->size != seal.size)
        return status_fail(status, "%s has %" PRIu64 " bytes instead of %" PRIu64, reader->path, reader->size,
                           seal.size);
    XXH3_state_t *hash = begin_hash();
    bool is_read = true;
    for (uint64_t from = 0; is_read && from < reader->size; from += BUFFER_SIZE) {
        size_t size = reader->size - from < BUFFER_SIZE ? reader->size - from : BUFFER_SIZE;
        is_read = read_at(reader, from, reader->buffer, size, status);
        XXH3_64bits_update(hash, reader->buffer, is_read ? size : 0);
    }
    reader->buffered = 0;
    return (end_hash(hash) == seal.checksum && is_read) ||
           status_fail(status, "%s does not match its checksum", reader->path);
}

void reader_close(Reader *reader)
{
    close(reader->descriptor);
    free(reader->buffer);
}
