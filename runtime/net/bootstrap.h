/* A rank's link to its launcher: its place in the job, and a slow exchange that needs no network.
 * Call from one thread at a time. Any failure ends the process with a message and status 1. */
#ifndef WHIM_NET_BOOTSTRAP_H
#define WHIM_NET_BOOTSTRAP_H

#include <stddef.h>

typedef struct Bootstrap Bootstrap;

typedef struct {
    void *bytes;
    size_t size;
} Blob;

/* Called over and over during a wait. Returns whether it found work; if not, the wait naps. */
typedef bool (*BootstrapProgress)(void *context);

/* Joins the job; a process without a launcher is rank 0 of 1. Changes the environment and makes a launched
 * rank's stdout line-buffered, so call it before starting threads. Until bootstrap_close, the process ends
 * if its launcher vanishes, and exiting fails the job. */
Bootstrap *bootstrap_open(void);
void bootstrap_close(Bootstrap *bootstrap);

int bootstrap_rank(const Bootstrap *bootstrap);
int bootstrap_rank_count(const Bootstrap *bootstrap);

/* Collective. Returns one blob per rank, for bootstrap_free_blobs. Sizes may differ, and `progress` may be
 * NULL. */
Blob *bootstrap_allgather(Bootstrap *bootstrap, const void *bytes, size_t size, BootstrapProgress progress,
                          void *context);
void bootstrap_free_blobs(const Bootstrap *bootstrap, Blob *blobs);

/* Collective: an all-gather of nothing. */
void bootstrap_barrier(Bootstrap *bootstrap, BootstrapProgress progress, void *context);

#endif
