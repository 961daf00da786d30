/* The link to a PMIx server, as mpirun and srun --mpi=pmix provide. They also end the job if a rank dies. */
#include "net/link.h"

#include <pmix.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

#define SERVER_VARIABLE "PMIX_NAMESPACE"

typedef struct {
    Bootstrap base;
    pmix_proc_t self;
    unsigned round; /* each gather has a key of its own, because PMIx caches values */
    sem_t fence_done;
    pmix_status_t fence_status;
} Link;

static void require(pmix_status_t status, const char *action)
{
    if (status != PMIX_SUCCESS)
        link_fail("PMIx could not %s: %s", action, PMIx_Error_string(status));
}

/* The caller releases the value. */
static pmix_value_t *fetch(const Link *link, pmix_rank_t rank, const char *name)
{
    pmix_proc_t owner = link->self;
    owner.rank = rank;
    pmix_key_t key = {};
    snprintf(key, sizeof key, "%s", name);
    pmix_value_t *value;
    require(PMIx_Get(&owner, key, NULL, 0, &value), "fetch a value");
    return value;
}

static void end_fence(pmix_status_t status, void *context)
{
    Link *link = context;
    link->fence_status = status;
    sem_post(&link->fence_done);
}

static bool fence_is_over(void *link, const struct timespec *patience)
{
    if (sem_trywait(&((Link *)link)->fence_done) == 0)
        return true;
    nanosleep(patience, NULL);
    return false;
}

static void fence(Link *link, LinkWait wait)
{
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {.type = PMIX_BOOL, .data.flag = true}};
    pmix_status_t status = PMIx_Fence_nb(NULL, 0, &collect, 1, end_fence, link);
    if (status == PMIX_OPERATION_SUCCEEDED)
        return;
    require(status, "start a fence");
    link_wait(wait, fence_is_over, link);
    require(link->fence_status, "finish a fence");
}

static void gather(Bootstrap *base, Blob own, Blob *blobs, LinkWait wait)
{
    Link *link = (Link *)base;
    pmix_key_t key = {};
    snprintf(key, sizeof key, "whimbrel.%u", link->round++);
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {own.bytes, own.size}};
    require(PMIx_Put(PMIX_GLOBAL, key, &value), "publish a value");
    require(PMIx_Commit(), "commit a value");
    fence(link, wait);
    for (int rank = 0; rank < base->rank_count; rank++) {
        pmix_value_t *theirs = fetch(link, (pmix_rank_t)rank, key);
        blobs[rank] = link_copy(theirs->data.bo.bytes, theirs->data.bo.size);
        PMIX_VALUE_RELEASE(theirs);
    }
}

static void leave(Bootstrap *base)
{
    require(PMIx_Finalize(NULL, 0), "finish");
    sem_destroy(&((Link *)base)->fence_done);
}

Bootstrap *link_to_pmix(void)
{
    if (!getenv(SERVER_VARIABLE))
        return NULL;
    Link *link = link_allocate(sizeof *link);
    require(PMIx_Init(&link->self, NULL, 0), "reach the launcher that " SERVER_VARIABLE " stands for");
    /* A program that this rank starts is not a member of the job. */
    unsetenv(SERVER_VARIABLE);
    sem_init(&link->fence_done, 0, 0);
    pmix_value_t *size = fetch(link, PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    link->base = (Bootstrap){(int)link->self.rank, (int)size->data.uint32, gather, leave};
    PMIX_VALUE_RELEASE(size);
    return &link->base;
}
