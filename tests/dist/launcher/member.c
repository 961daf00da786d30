/* A rank without the runtime. It joins the job, then takes its arguments as steps; a step written
 * RANK:STEP is only for that rank. */
#include "net/bootstrap.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* From empty to far more than a socket holds. */
static size_t blob_size(int rank, int round)
{
    static const size_t sizes[] = {0, 1, 200, 5000, 700001};
    return sizes[(size_t)(rank + round) % (sizeof sizes / sizeof *sizes)];
}

static unsigned char blob_byte(int rank, int round, size_t place)
{
    return (unsigned char)(place % 251 + (size_t)(7 * rank + 31 * round));
}

static void gather_and_check(Bootstrap *bootstrap, int round)
{
    int me = bootstrap_rank(bootstrap);
    size_t size = blob_size(me, round);
    unsigned char *mine = malloc(size + 1);
    for (size_t place = 0; place < size; place++)
        mine[place] = blob_byte(me, round, place);
    Blob *blobs = bootstrap_allgather(bootstrap, mine, size, NULL, NULL);
    free(mine);

    for (int rank = 0; rank < bootstrap_rank_count(bootstrap); rank++) {
        const unsigned char *bytes = blobs[rank].bytes;
        if (blobs[rank].size != blob_size(rank, round))
            errx(EXIT_FAILURE, "round %d: rank %d's blob has %zu bytes", round, rank, blobs[rank].size);
        for (size_t place = 0; place < blobs[rank].size; place++)
            if (bytes[place] != blob_byte(rank, round, place))
                errx(EXIT_FAILURE, "round %d: rank %d's blob is wrong at byte %zu", round, rank, place);
    }
    bootstrap_free_blobs(bootstrap, blobs);
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static bool report_idle_call(void *first_call)
{
    printf("idle %.3f\n", milliseconds() - *(const double *)first_call);
    return false;
}

/* Returns NULL after leaving the job. */
static Bootstrap *take_step(Bootstrap *bootstrap, const char *step)
{
    if (strcmp(step, "identify") == 0) {
        printf("%d of %d\n", bootstrap_rank(bootstrap), bootstrap_rank_count(bootstrap));
    } else if (strcmp(step, "gather") == 0) {
        for (int round = 0; round < 6; round++)
            gather_and_check(bootstrap, round);
    } else if (strcmp(step, "barrier") == 0) {
        bootstrap_barrier(bootstrap, NULL, NULL);
    } else if (strcmp(step, "idle-barrier") == 0) {
        double start = milliseconds();
        bootstrap_barrier(bootstrap, report_idle_call, &start);
    } else if (strcmp(step, "read") == 0) {
        getchar();
    } else if (strcmp(step, "hang") == 0) {
        pause();
    } else if (strcmp(step, "desert") == 0) {
        _exit(EXIT_SUCCESS);
    } else if (strcmp(step, "leave") == 0) {
        bootstrap_close(bootstrap);
        return NULL;
    } else {
        errx(EXIT_FAILURE, "unknown step %s", step);
    }
    return bootstrap;
}

int main(int argc, char **argv)
{
    Bootstrap *bootstrap = bootstrap_open();
    for (int i = 1; i < argc && bootstrap; i++) {
        const char *colon = strchr(argv[i], ':');
        if (!colon)
            bootstrap = take_step(bootstrap, argv[i]);
        else if (strtol(argv[i], NULL, 10) == bootstrap_rank(bootstrap))
            bootstrap = take_step(bootstrap, colon + 1);
    }
    if (bootstrap)
        bootstrap_close(bootstrap);
    return EXIT_SUCCESS;
}
