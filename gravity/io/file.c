#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_regular(const char *path, const struct stat *status, Failure *failure)
{
    return S_ISREG(status->st_mode) ||
           FAIL(failure, "%s: is %s", path, S_ISDIR(status->st_mode) ? "a directory" : "not a regular file");
}

bool file_open(File *file, const char *path, uint64_t *size, Failure *failure)
{
    /* Without O_NONBLOCK, opening a named pipe would hang before we could refuse it. */
    *file = (File){open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), path};
    if (file->descriptor < 0)
        return FAIL_ERRNO(failure, path, "open");
    struct stat status;
    if (fstat(file->descriptor, &status) != 0) {
        failure_set_errno(failure, path, "open");
    } else if (check_regular(path, &status, failure)) {
        *size = (uint64_t)status.st_size;
        return true;
    }
    close(file->descriptor);
    return false;
}

bool file_read(const File *file, void *bytes, size_t size, uint64_t offset, Failure *failure)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            return FAIL(failure, "%s: was truncated while being read", file->path);
        else if (errno != EINTR)
            return FAIL_ERRNO(failure, file->path, "read");
    }
    return true;
}

bool file_write(const File *file, const void *bytes, size_t size, uint64_t offset, Failure *failure)
{
    for (size_t done = 0; done < size;) {
        ssize_t put =
            pwrite(file->descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return FAIL_ERRNO(failure, file->path, "write");
    }
    return true;
}

bool file_flush(const File *file, Failure *failure)
{
    /* EINVAL comes from file systems that have no way to flush. */
    return fsync(file->descriptor) == 0 || errno == EINVAL || FAIL_ERRNO(failure, file->path, "write");
}

bool file_close(File *file, bool ok, Failure *failure)
{
    if (close(file->descriptor) != 0 && ok)
        return FAIL_ERRNO(failure, file->path, "close");
    return ok;
}

bool file_is_same(const char *path, const char *other_path)
{
    struct stat one, other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

bool file_check_replaceable(const char *path, Failure *failure)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    return check_regular(path, &status, failure) &&
           (access(path, W_OK) == 0 || FAIL_ERRNO(failure, path, "write"));
}

static bool open_temporary(const Draft *draft, int flags, File *file, Failure *failure)
{
    *file = (File){open(draft->temporary_path, O_WRONLY | O_CLOEXEC | flags, 0666), draft->path};
    return file->descriptor >= 0 || FAIL_ERRNO(failure, draft->path, "write");
}

bool draft_begin(Draft *draft, const char *path, const void *header, size_t size, Failure *failure)
{
    snprintf(draft->path, sizeof draft->path, "%s", path);
    if (snprintf(draft->temporary_path, PATH_MAX, "%s.partial-%ld", path, (long)getpid()) >= PATH_MAX)
        return FAIL(failure, "%s: the name is too long", path);
    gethostname(draft->host, sizeof draft->host);
    File file;
    if (!file_check_replaceable(path, failure) ||
        !open_temporary(draft, O_CREAT | O_TRUNC | O_NOFOLLOW, &file, failure))
        return false;
    bool ok = file_write(&file, header, size, 0, failure);
    return file_close(&file, ok, failure) || draft_finish(draft, false, failure);
}

bool draft_probe(const char *path, Failure *failure)
{
    Draft probe;
    if (!draft_begin(&probe, path, "", 1, failure))
        return false;
    draft_finish(&probe, false, failure);
    return true;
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
    return open_temporary(draft, 0, file, failure);
}

bool draft_is_local(const Draft *draft)
{
    char host[sizeof draft->host];
    return gethostname(host, sizeof host) == 0 && strcmp(host, draft->host) == 0;
}

static bool flush_folder_of(const char *path, Failure *failure)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    File folder = {open(dirname(copy), O_RDONLY | O_CLOEXEC), path};
    /* A folder may allow writing but not reading. */
    return folder.descriptor < 0 || file_close(&folder, file_flush(&folder, failure), failure);
}

bool draft_finish(const Draft *draft, bool ok, Failure *failure)
{
    File file;
    ok = ok && draft_open(draft, &file, failure) && file_close(&file, file_flush(&file, failure), failure);
    if (ok && rename(draft->temporary_path, draft->path) != 0)
        ok = FAIL_ERRNO(failure, draft->path, "write");
    if (!ok)
        unlink(draft->temporary_path);
    return ok && flush_folder_of(draft->path, failure);
}

bool file_save(const char *path, const void *bytes, size_t size, Failure *failure)
{
    Draft draft;
    return draft_begin(&draft, path, bytes, size, failure) && draft_finish(&draft, true, failure);
}
