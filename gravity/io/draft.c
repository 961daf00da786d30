#include "io/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_MARK ".partial-"
#define REPLACED_MARK "-old"

enum { MOST_OPEN_FOLDERS = 8 };

/* Replacing a folder removes all that is in it, so it must be an NChilada snapshot and nothing more. */
static bool is_snapshot_folder(const char *path)
{
    static const char *const names[] = {"description.xml", "gas", "dark", "star", ".", ".."};
    constexpr size_t name_count = sizeof names / sizeof *names;
    DIR *listing = opendir(path);
    if (!listing)
        return false;
    bool is_described = false;
    size_t match = 0;
    for (const struct dirent *entry = readdir(listing); entry && match < name_count;
         entry = readdir(listing)) {
        for (match = 0; match < name_count && strcmp(entry->d_name, names[match]) != 0;)
            match++;
        is_described |= match == 0;
    }
    closedir(listing);
    return is_described && match < name_count;
}

bool file_check_replaceable(const char *path, Failure *failure)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode) && !is_snapshot_folder(path))
        return FAIL(failure, "%s: is a directory, and not just an NChilada snapshot", path);
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
        return FAIL(failure, "%s: is not a regular file", path);
    return access(path, W_OK) == 0 || FAIL_ERRNO(failure, path, "write");
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static bool name_draft(Draft *draft, const char *path, Failure *failure)
{
    *draft = (Draft){};
    snprintf(draft->path, sizeof draft->path, "%s", path);
    if (snprintf(draft->temporary_path, PATH_MAX, "%s" DRAFT_MARK "%ld", path, (long)getpid()) >= PATH_MAX)
        return FAIL(failure, "%s: the name is too long", path);
    gethostname(draft->host, sizeof draft->host);
    if (!file_check_replaceable(path, failure))
        return false;
    /* A killed run may have had the same process id. */
    remove_tree(draft->temporary_path);
    return true;
}

bool draft_begin(Draft *draft, const char *path, const void *header, size_t size, Failure *failure)
{
    return name_draft(draft, path, failure) &&
           (file_create(draft->temporary_path, path, header, size, failure) ||
            draft_finish(draft, false, failure));
}

bool draft_begin_folder(Draft *draft, const char *path, Failure *failure)
{
    return name_draft(draft, path, failure) &&
           (mkdir(draft->temporary_path, 0777) == 0 || FAIL_ERRNO(failure, path, "write"));
}

bool draft_probe(const char *path, Failure *failure)
{
    Draft probe;
    if (!draft_begin(&probe, path, "", 1, failure))
        return false;
    draft_finish(&probe, false, failure);
    return true;
}

void draft_remove_leftover(const char *found, const char *path)
{
    size_t length = strlen(path);
    if (strncmp(found, path, length) != 0 || strncmp(found + length, DRAFT_MARK, strlen(DRAFT_MARK)) != 0)
        return;
    const char *pid = found + length + strlen(DRAFT_MARK);
    const char *rest = pid + strspn(pid, "0123456789");
    if (rest > pid && (!*rest || strcmp(rest, REPLACED_MARK) == 0))
        remove_tree(found);
}

Draft draft_beside(const Draft *draft, const char *suffix)
{
    Draft beside = *draft;
    size_t length = strlen(draft->path);
    snprintf(beside.path + length, PATH_MAX - length, "%s", suffix);
    snprintf(beside.temporary_path + length, PATH_MAX - length, "%s%s", suffix,
             draft->temporary_path + length);
    return beside;
}

bool draft_open(const Draft *draft, File *file, Failure *failure)
{
    return file_reopen(file, draft->temporary_path, draft->path, failure);
}

bool draft_is_local(const Draft *draft)
{
    char host[sizeof draft->host];
    return gethostname(host, sizeof host) == 0 && strcmp(host, draft->host) == 0;
}

/* Returns 0, or -1 and sets errno. */
static int flush_entry(const char *path, const struct stat *, int, struct FTW *)
{
    Failure unused;
    File file = {open(path, O_RDONLY | O_CLOEXEC), path};
    /* A folder may allow writing but not reading. */
    if (file.descriptor < 0)
        return errno == EACCES ? 0 : -1;
    return file_close(&file, file_flush(&file, &unused), &unused) ? 0 : -1;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A rename cannot replace a folder, or put one in place of a file. */
static bool give_name(const Draft *draft, Failure *failure)
{
    if (rename(draft->temporary_path, draft->path) == 0)
        return true;
    if (!is_folder(draft->temporary_path) && !is_folder(draft->path))
        return FAIL_ERRNO(failure, draft->path, "write");
    char aside[PATH_MAX + sizeof REPLACED_MARK];
    snprintf(aside, sizeof aside, "%s" REPLACED_MARK, draft->temporary_path);
    if (!file_check_replaceable(draft->path, failure))
        return false;
    remove_tree(aside);
    if (rename(draft->path, aside) != 0)
        return FAIL_ERRNO(failure, draft->path, "write");
    if (rename(draft->temporary_path, draft->path) != 0) {
        failure_set_errno(failure, draft->path, "write");
        rename(aside, draft->path);
        return false;
    }
    remove_tree(aside);
    return true;
}

bool draft_finish(const Draft *draft, bool ok, Failure *failure)
{
    if (ok && nftw(draft->temporary_path, flush_entry, MOST_OPEN_FOLDERS, FTW_PHYS) != 0)
        ok = FAIL_ERRNO(failure, draft->path, "write");
    if (!ok || !give_name(draft, failure)) {
        remove_tree(draft->temporary_path);
        return false;
    }
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", draft->path);
    return flush_entry(dirname(copy), nullptr, 0, nullptr) == 0 || FAIL_ERRNO(failure, draft->path, "write");
}

bool file_save(const char *path, const void *bytes, size_t size, Failure *failure)
{
    Draft draft;
    return draft_begin(&draft, path, bytes, size, failure) && draft_finish(&draft, true, failure);
}
