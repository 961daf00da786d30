#include "launcher/descendants.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 if the process has gone. */
static pid_t parent_of(pid_t pid)
{
    char path[32], status[256];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    status[fread(status, 1, sizeof status - 1, file)] = '\0';
    fclose(file);
    /* "PID (NAME) STATE PARENT ...", where NAME may hold anything. */
    const char *name_end = strrchr(status, ')');
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

/* Only children are signalled: until they are reaped, their numbers cannot pass to other processes. */
static int kill_children(void)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    int killed = 0;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && parent_of(pid) == getpid() && kill(pid, SIGKILL) == 0)
            killed++;
    }
    closedir(processes);
    return killed;
}

static bool has_children(void)
{
    siginfo_t unused;
    return waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* The search needs two descriptors, and running out of them may be why the job ends. */
static int spares[] = {-1, -1};

static void keep_spares(void)
{
    spares[0] = open("/", O_PATH | O_CLOEXEC);
    spares[1] = open("/", O_PATH | O_CLOEXEC);
}

void descendants_kill(void)
{
    if (spares[1] >= 0) {
        close(spares[0]);
        close(spares[1]);
    }
    /* Each generation's death makes the next one children of this process. */
    for (int dying; has_children() && (dying = kill_children());)
        while (dying-- > 0)
            TEMP_FAILURE_RETRY(wait(NULL));
    keep_spares();
}

void descendants_adopt(void)
{
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        warn("cannot keep track of the processes that ranks start");
    keep_spares();
    atexit(descendants_kill);
}

pid_t fork_dependant(int signal_number)
{
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, signal_number);
        if (getppid() != parent)
            _exit(EXIT_FAILURE);
    }
    return child;
}
