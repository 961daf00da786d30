#include "harness/programs.h"

#include "harness/text.h"
#include "launcher/require.h"
#include "launcher/signals.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *whimtest_path(void)
{
    static char path[PATH_MAX];
    if (!path[0] && !realpath("/proc/self/exe", path))
        err(EXIT_FAILURE, "cannot find its own executable");
    return path;
}

const char *whimrun_path(void)
{
    static char *path;
    if (!path) {
        const char *own = whimtest_path();
        path = text_format("%.*s/whimrun", (int)(strrchr(own, '/') - own), own);
    }
    return path;
}

/* Sets errno if not. */
static bool is_executable(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || access(path, X_OK) != 0)
        return false;
    errno = EISDIR;
    return !S_ISDIR(file.st_mode);
}

static bool is_on_path(const char *name)
{
    const char *path = getenv("PATH");
    char *folders = require(strdup(path ? path : "/bin:/usr/bin"));
    bool found = false;
    for (char *rest = folders; rest && !found;) {
        const char *folder = strsep(&rest, ":");
        char *candidate = text_format("%s/%s", *folder ? folder : ".", name);
        found = is_executable(candidate);
        free(candidate);
    }
    free(folders);
    return found;
}

static int explain_errno(const char *name)
{
    int status = errno == ENOENT ? NOT_FOUND_STATUS : NOT_RUNNABLE_STATUS;
    warn("cannot run %s", name);
    return status;
}

void program_require(const char *name)
{
    if (strchr(name, '/')) {
        if (!is_executable(name))
            exit(explain_errno(name));
    } else if (!is_on_path(name)) {
        if (is_executable(name))
            errx(NOT_FOUND_STATUS, "cannot run %s: it is not on the PATH; try ./%s", name, name);
        errx(NOT_FOUND_STATUS, "cannot run %s: it is not on the PATH", name);
    }
}

void program_become(char *const *command)
{
    signals_restore();
    execvp(command[0], command);
    _exit(explain_errno(command[0]));
}
