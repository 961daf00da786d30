#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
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

static bool open_to_write(File *file, const char *path, const char *name, int flags, Failure *failure)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (descriptor < 0)
        return FAIL_ERRNO(failure, name, "write");
    *file = (File){descriptor, name};
    return true;
}

bool file_create(const char *path, const char *name, const void *bytes, size_t size, Failure *failure)
{
    File file;
    return open_to_write(&file, path, name, O_CREAT | O_EXCL, failure) &&
           file_close(&file, file_write(&file, bytes, size, 0, failure), failure);
}

bool file_reopen(File *file, const char *path, const char *name, Failure *failure)
{
    return open_to_write(file, path, name, 0, failure);
}
