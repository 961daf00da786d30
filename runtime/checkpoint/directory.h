/* The directory that holds a job's checkpoints, each a numbered folder. A folder is a draft while it is being
 * written or removed, and one rename turns a draft into a checkpoint or back. */
#ifndef WHIM_CHECKPOINT_DIRECTORY_H
#define WHIM_CHECKPOINT_DIRECTORY_H

#include "checkpoint/status.h"

#include <limits.h>

typedef struct {
    char text[PATH_MAX];
} Path;

Path path_of_manifest(const Path *folder);
Path path_of_part(const Path *folder, uint64_t part);

typedef struct {
    int64_t number;
    bool is_draft;
} Folder;

typedef struct {
    Path path;       /* absolute, because processes may work in different places */
    int descriptor;  /* holds the lock; negative if the directory does not exist */
    Folder *folders; /* as they were when it was opened, newest first */
    size_t folder_count;
} Directory;

/* For writing it is created if need be, and locked against other jobs. It needs closing even after a failure.
 */
bool directory_open(Directory *directory, const char *path, bool for_writing, Status *status);
void directory_close(Directory *directory);
Path directory_path_of(const Directory *directory, Folder folder);

/* Makes an empty draft with the next number, after removing older drafts. */
bool directory_begin(const Directory *directory, Folder *draft, Status *status);
/* Returns once the checkpoint would survive a power cut. */
bool directory_publish(const Directory *directory, Folder draft, Status *status);
/* Does nothing to a folder that holds any file but a checkpoint's. A failure only leaves space in use. */
void directory_remove(const Directory *directory, Folder folder);

/* Notes that a restart could not use the checkpoints beyond `number`. */
void directory_distrust_beyond(const Directory *directory, int64_t number);
/* Of the checkpoints that it held when it was opened, removes all but the newest that is trusted. */
void directory_prune(const Directory *directory);

#endif
