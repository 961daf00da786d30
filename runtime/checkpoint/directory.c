#include "checkpoint/directory.h"

#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <whimbrel/job.h>

#define FOLDER_PREFIX "whimbrel-checkpoint-"
#define DRAFT_SUFFIX ".partial"
#define MANIFEST_NAME "manifest.whim"
#define PART_PREFIX "part-"

enum { LONGEST_NAME = 64 };

typedef struct {
    char text[LONGEST_NAME];
} Name;

/* Only the driver uses this. */
static struct {
    Path directory;
    int64_t after, up_to;
} distrusted;

static Name name_of_folder(Folder folder)
{
    Name name;
    snprintf(name.text, sizeof name.text, FOLDER_PREFIX "%06" PRId64 "%s", folder.number,
             folder.is_draft ? DRAFT_SUFFIX : "");
    return name;
}

static Name name_of_part(uint64_t part)
{
    Name name;
    snprintf(name.text, sizeof name.text, PART_PREFIX "%" PRIu64 ".whim", part);
    return name;
}

/* directory_open has seen to it that there is room. */
static Path join(const Path *parent, const char *name)
{
    Path path = {};
    if (snprintf(path.text, sizeof path.text, "%s/%s", parent->text, name) >= (int)sizeof path.text)
        whim_abort("the path of a checkpoint is too long");
    return path;
}

Path path_of_manifest(const Path *folder)
{
    return join(folder, MANIFEST_NAME);
}

Path path_of_part(const Path *folder, uint64_t part)
{
    return join(folder, name_of_part(part).text);
}

Path directory_path_of(const Directory *directory, Folder folder)
{
    return join(&directory->path, name_of_folder(folder).text);
}

/* A name is ours only if it is spelled exactly as we would spell it. Negative if it has no such number. */
static int64_t number_after(const char *prefix, const char *name)
{
    int64_t number =
        strncmp(name, prefix, strlen(prefix)) == 0 ? strtoll(name + strlen(prefix), NULL, 10) : -1;
    return number < INT64_MAX - 1 ? number : -1;
}

static bool is_our_file(const char *name)
{
    int64_t part = number_after(PART_PREFIX, name);
    return strcmp(name, MANIFEST_NAME) == 0 ||
           (part >= 0 && strcmp(name, name_of_part((uint64_t)part).text) == 0);
}

static int newest_first(const void *left, const void *right)
{
    int64_t first = ((const Folder *)left)->number, second = ((const Folder *)right)->number;
    return (first < second) - (first > second);
}

static bool list_folders(Directory *directory, Status *status)
{
    DIR *listing = opendir(directory->path.text);
    if (!listing)
        return status_fail_on(status, "list", directory->path.text);
    size_t room = 0;
    directory->folders = memory_reserve(NULL, &room, 1, sizeof(Folder));
    for (const struct dirent *entry; errno = 0, (entry = readdir(listing));) {
        Folder folder = {number_after(FOLDER_PREFIX, entry->d_name),
                         strstr(entry->d_name, DRAFT_SUFFIX) != NULL};
        if (folder.number < 1 || strcmp(entry->d_name, name_of_folder(folder).text) != 0)
            continue;
        directory->folders =
            memory_reserve(directory->folders, &room, directory->folder_count + 1, sizeof folder);
        directory->folders[directory->folder_count++] = folder;
    }
    bool is_whole = errno == 0 || status_fail_on(status, "list", directory->path.text);
    closedir(listing);
    qsort(directory->folders, directory->folder_count, sizeof(Folder), newest_first);
    return is_whole;
}

/* Some file systems cannot sync a directory, and say so with EINVAL. */
static bool sync_directory(const char *path, Status *status)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_synced = (descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL)) ||
                     status_fail_on(status, "sync", path);
    if (descriptor >= 0)
        close(descriptor);
    return is_synced;
}

static bool make_directories(const char *path, Status *status)
{
    for (size_t end = 1; end <= strlen(path); end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        Path step = {};
        memcpy(step.text, path, end);
        if (access(step.text, F_OK) == 0)
            continue;
        if (mkdir(step.text, 0777) != 0 && errno != EEXIST)
            return status_fail_on(status, "create", step.text);
        if (!sync_directory(join(&step, "..").text, status))
            return false;
    }
    return true;
}

static bool has_room(const char *path, Status *status)
{
    return strlen(path) < PATH_MAX - 2 * LONGEST_NAME ||
           status_fail(status, "the path of the directory for checkpoints is too long");
}

bool directory_open(Directory *directory, const char *path, bool for_writing, Status *status)
{
    *directory = (Directory){.descriptor = -1};
    if (!path || !*path)
        return status_fail(status, "no directory was named for checkpoints");
    if (!has_room(path, status) || (for_writing && !make_directories(path, status)))
        return false;
    if (!realpath(path, directory->path.text))
        return (errno == ENOENT && !for_writing) || status_fail_on(status, "open", path);
    if (!has_room(directory->path.text, status))
        return false;
    directory->descriptor = open(directory->path.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory->descriptor < 0)
        return status_fail_on(status, "open", path);
    /* A file system without locks must do without. */
    if (flock(directory->descriptor, (for_writing ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK)
        return status_fail(status, "another job is using the checkpoints in %s", path);
    return list_folders(directory, status);
}

void directory_close(Directory *directory)
{
    if (directory->descriptor >= 0)
        close(directory->descriptor);
    free(directory->folders);
}

static bool rename_folder(const Directory *directory, Folder folder)
{
    return renameat(directory->descriptor, name_of_folder(folder).text, directory->descriptor,
                    name_of_folder((Folder){folder.number, !folder.is_draft}).text) == 0;
}

static bool holds_only_our_files(DIR *listing)
{
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!is_our_file(entry->d_name) && strcmp(entry->d_name, ".") != 0 &&
            strcmp(entry->d_name, "..") != 0)
            return false;
    return true;
}

void directory_remove(const Directory *directory, Folder folder)
{
    int descriptor = openat(directory->descriptor, name_of_folder(folder).text,
                            O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = descriptor >= 0 ? fdopendir(descriptor) : NULL;
    if (!listing) {
        if (descriptor >= 0)
            close(descriptor);
        return;
    }
    if (holds_only_our_files(listing) && (folder.is_draft || rename_folder(directory, folder))) {
        rewinddir(listing);
        for (const struct dirent *entry; (entry = readdir(listing));)
            if (is_our_file(entry->d_name))
                unlinkat(descriptor, entry->d_name, 0);
        unlinkat(directory->descriptor, name_of_folder((Folder){folder.number, true}).text, AT_REMOVEDIR);
    }
    closedir(listing);
}

bool directory_begin(const Directory *directory, Folder *draft, Status *status)
{
    for (size_t i = 0; i < directory->folder_count; i++)
        if (directory->folders[i].is_draft)
            directory_remove(directory, directory->folders[i]);
    *draft = (Folder){directory->folder_count > 0 ? directory->folders[0].number + 1 : 1, true};
    Path path = directory_path_of(directory, *draft);
    return mkdir(path.text, 0777) == 0 || status_fail_on(status, "create", path.text);
}

bool directory_publish(const Directory *directory, Folder draft, Status *status)
{
    Path path = directory_path_of(directory, draft);
    if (!sync_directory(path.text, status))
        return false;
    if (!rename_folder(directory, draft))
        return status_fail_on(status, "rename", path.text);
    if (sync_directory(directory->path.text, status))
        return true;
    rename_folder(directory, (Folder){draft.number, false});
    return false;
}

void directory_distrust_beyond(const Directory *directory, int64_t number)
{
    distrusted.directory = directory->path;
    distrusted.after = number;
    distrusted.up_to = directory->folders[0].number;
}

static bool is_trusted(const Directory *directory, Folder folder)
{
    return strcmp(directory->path.text, distrusted.directory.text) != 0 ||
           folder.number <= distrusted.after || folder.number > distrusted.up_to;
}

void directory_prune(const Directory *directory)
{
    bool has_kept_one = false;
    for (size_t i = 0; i < directory->folder_count; i++) {
        Folder folder = directory->folders[i];
        if (folder.is_draft)
            continue;
        if (!has_kept_one && is_trusted(directory, folder))
            has_kept_one = true;
        else
            directory_remove(directory, folder);
    }
}
