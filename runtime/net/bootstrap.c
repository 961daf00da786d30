#include "net/bootstrap.h"

#include "base/control.h"
#include "net/link.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHORTEST_NAP_NS = 10000, LONGEST_NAP_NS = 1000000 };

void link_fail(const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "whimbrel: %s\n", cause);
    _exit(1);
}

void *link_allocate(size_t size)
{
    void *block = calloc(1, size ? size : 1);
    if (!block)
        link_fail("out of memory for %zu bytes", size);
    return block;
}

Blob link_copy(const void *bytes, size_t size)
{
    Blob blob = {link_allocate(size), size};
    if (size)
        memcpy(blob.bytes, bytes, size);
    return blob;
}

/* Naps grow while there is nothing to do, so that waiting ranks leave the cores to the late ones. */
void link_wait(LinkWait wait, bool (*is_over)(void *subject, const struct timespec *patience), void *subject)
{
    struct timespec nap = {0, 0};
    do {
        if (wait.progress && wait.progress(wait.context))
            nap.tv_nsec = 0;
        else if (nap.tv_nsec < LONGEST_NAP_NS)
            nap.tv_nsec = 2 * nap.tv_nsec + SHORTEST_NAP_NS;
    } while (!is_over(subject, &nap));
}

/* Otherwise each task would silently run the whole job by itself. */
static void refuse_unlinked_tasks(void)
{
    const char *ranks = getenv(RANK_COUNT_VARIABLE);
    if (ranks && strcmp(ranks, "1") == 0)
        return;
    const char *const task_counts[] = {"SLURM_STEP_NUM_TASKS", "PMI_SIZE"};
    for (size_t index = 0; index < sizeof task_counts / sizeof *task_counts; index++) {
        const char *tasks = getenv(task_counts[index]);
        if (tasks && strtol(tasks, NULL, 10) > 1)
            link_fail(
                "%.20s tasks were started without PMIx, so they cannot form one job: use srun --mpi=pmix, "
                "Open MPI's mpirun or whimrun, or set " RANK_COUNT_VARIABLE "=1 for separate copies",
                tasks);
    }
}

static void gather_alone(Bootstrap *self, Blob own, Blob *blobs, LinkWait)
{
    blobs[self->rank] = link_copy(own.bytes, own.size);
}

Bootstrap *bootstrap_open(void)
{
    Bootstrap *bootstrap = link_to_whimrun();
    if (!bootstrap)
        bootstrap = link_to_pmix();
    if (bootstrap) {
        setvbuf(stdout, NULL, _IOLBF, 0);
        return bootstrap;
    }
    refuse_unlinked_tasks();
    bootstrap = link_allocate(sizeof *bootstrap);
    *bootstrap = (Bootstrap){.rank_count = 1, .gather = gather_alone};
    return bootstrap;
}

void bootstrap_close(Bootstrap *bootstrap)
{
    if (bootstrap->leave)
        bootstrap->leave(bootstrap);
    free(bootstrap);
}

int bootstrap_rank(const Bootstrap *bootstrap)
{
    return bootstrap->rank;
}

int bootstrap_rank_count(const Bootstrap *bootstrap)
{
    return bootstrap->rank_count;
}

Blob *bootstrap_allgather(Bootstrap *bootstrap, const void *bytes, size_t size, BootstrapProgress progress,
                          void *context)
{
    Blob *blobs = link_allocate((size_t)bootstrap->rank_count * sizeof *blobs);
    bootstrap->gather(bootstrap, (Blob){(void *)bytes, size}, blobs, (LinkWait){progress, context});
    return blobs;
}

void bootstrap_free_blobs(const Bootstrap *bootstrap, Blob *blobs)
{
    for (int rank = 0; rank < bootstrap->rank_count; rank++)
        free(blobs[rank].bytes); /* NOLINT(clang-analyzer-security.ArrayBound): a gather keeps the count */
    free(blobs);
}

void bootstrap_barrier(Bootstrap *bootstrap, BootstrapProgress progress, void *context)
{
    bootstrap_free_blobs(bootstrap, bootstrap_allgather(bootstrap, NULL, 0, progress, context));
}
