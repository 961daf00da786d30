/* Files that many threads and processes read or write at once, each at its own offsets. */
#ifndef GRAVITY_IO_FILE_H
#define GRAVITY_IO_FILE_H

#include "io/failure.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int descriptor;
    const char *path; /* for messages; borrowed */
} File;

bool file_open(File *file, const char *path, uint64_t *size, Failure *failure);
/* For writing. `name` stands for the path in messages. */
bool file_create(const char *path, const char *name, const void *bytes, size_t size, Failure *failure);
bool file_reopen(File *file, const char *path, const char *name, Failure *failure);
bool file_read(const File *file, void *bytes, size_t size, uint64_t offset, Failure *failure);
bool file_write(const File *file, const void *bytes, size_t size, uint64_t offset, Failure *failure);
/* Waits until the storage has what this host wrote. */
bool file_flush(const File *file, Failure *failure);
/* Closes the file in any case. `ok` says whether all went well so far, and the result whether it still has:
 * network file systems report write errors only now. */
bool file_close(File *file, bool ok, Failure *failure);

bool file_is_same(const char *path, const char *other_path);
/* Refuses a device, a write-protected file, and a folder that is more than an NChilada snapshot. */
bool file_check_replaceable(const char *path, Failure *failure);

/* An output is written under a temporary name, so that nobody ever sees half of it. A plain value, valid in
 * any process. */
typedef struct {
    char path[PATH_MAX];
    char temporary_path[PATH_MAX];
    char host[HOST_NAME_MAX + 1]; /* where it was begun */
} Draft;

/* Creates the temporary file, starting with `header`. On success, draft_finish must follow. */
bool draft_begin(Draft *draft, const char *path, const void *header, size_t size, Failure *failure);
bool draft_begin_folder(Draft *draft, const char *path, Failure *failure);
/* Finds out whether a draft could be begun, and leaves nothing. */
bool draft_probe(const char *path, Failure *failure);
/* Removes `found` if that is what a process, killed while it wrote `path`, would have left. */
void draft_remove_leftover(const char *found, const char *path);
/* The draft that the same process begins for the same path with a suffix. */
Draft draft_beside(const Draft *draft, const char *suffix);
bool draft_open(const Draft *draft, File *file, Failure *failure);
bool draft_is_local(const Draft *draft);
/* If `ok`, flushes the file or folder and gives it its name, which then survives a power cut. Otherwise
 * removes it. Returns whether all went well. */
bool draft_finish(const Draft *draft, bool ok, Failure *failure);
/* Writes a whole file through a draft. */
bool file_save(const char *path, const void *bytes, size_t size, Failure *failure);

#endif
