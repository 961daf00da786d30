#include "net/orphans.h"

#include "net/host.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A new file has its name a moment before its creator has it open. */
enum { LEAST_AGE_SECONDS = 2 };

/* The kernel grants a write lease only if nobody else has the file open or mapped. Another job that looks at
 * it meanwhile causes a signal, and the default one would end this process. */
static bool is_unused(int file)
{
    return fcntl(file, F_SETSIG, SIGURG) == 0 && fcntl(file, F_SETLEASE, F_WRLCK) == 0;
}

static void remove_if_orphaned(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
        status.st_mtime + LEAST_AGE_SECONDS > time(nullptr))
        return;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return;
    if (is_unused(file))
        unlink(path);
    close(file);
}

void orphans_remove(void)
{
    glob_t found = {};
    if (glob(SHARED_FILES "/ucx_shm_posix_*", GLOB_NOSORT, nullptr, &found) == 0)
        for (size_t index = 0; index < found.gl_pathc; index++)
            remove_if_orphaned(found.gl_pathv[index]);
    globfree(&found);
}
