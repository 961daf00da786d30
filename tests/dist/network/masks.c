/* Prints the CPUs of every worker, and of what a worker starts. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <whimbrel.h>

typedef struct {
    char unused;
} Probe;
WHIM_CHARE(Probe);

static void *print_cpus(void *name)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        whim_abort("cannot read the mask");
    char line[8192];
    int length = sprintf(line, "%s", (const char *)name);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus))
            length += sprintf(line + length, " %d", cpu);
    dprintf(STDOUT_FILENO, "%s\n", line);
    return NULL;
}

WHIM_METHOD(Probe, report, WhimNothing)
{
    char name[32];
    snprintf(name, sizeof name, "worker%d", (int)whim_index(self));
    print_cpus(name);
}

/* ThreadSanitizer starts a thread with attributes of its own, which leave out the default mask. */
#ifdef __SANITIZE_THREAD__
#define THREAD "sanitized-thread"
#else
#define THREAD "thread"
#endif

static int drive(int, char **)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, print_cpus, THREAD) != 0 || pthread_join(thread, NULL) != 0)
        whim_abort("cannot run a thread");
    pid_t child = fork();
    if (child == 0) {
        print_cpus("child");
        _exit(EXIT_SUCCESS);
    }
    waitpid(child, NULL, 0);
    whim_broadcast(whim_group(Probe), report, WHIM_NOTHING);
    return 0;
}

int main(int argc, char **argv)
{
    int status = whim_run(argc, argv, drive);
    print_cpus("afterwards");
    return status;
}
