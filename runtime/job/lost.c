#include "job/lost.h"

#include "job/stall.h"

#include <errno.h>
#include <inttypes.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static sem_t all_have_answered;

static void collect(Place, const void *lines, size_t size)
{
    fwrite(lines, 1, size, stderr);
}

static void finish(Worker *)
{
    sem_post(&all_have_answered);
}

const Survey lost_messages_survey = {stall_answer, collect, finish};

static void print_waits(void)
{
    sem_init(&all_have_answered, 0, 0);
    survey_start_here(SURVEY_LOST_MESSAGES);
    struct timespec deadline = {.tv_sec = time(NULL) + STALL_SECONDS_FOR_AN_ANSWER};
    while (sem_timedwait(&all_have_answered, &deadline) != 0 && errno == EINTR)
        continue;
}

typedef struct {
    int64_t to;
    uint64_t messages;
} Tally;

static Blob *gather_tallies(Bootstrap *bootstrap)
{
    Tally *tallies = memory_zeroed((size_t)layout.rank_count, sizeof *tallies);
    size_t count = 0;
    for (int rank = 0; rank < layout.rank_count; rank++) {
        tallies[count] = (Tally){rank, stall_counts_with(rank).sent};
        count += tallies[count].messages > 0;
    }
    Blob *blobs = bootstrap_allgather(bootstrap, tallies, count * sizeof *tallies, NULL, NULL);
    free(tallies);
    return blobs;
}

static void print_shortfall(int from, const Tally *tallies, size_t count)
{
    uint64_t received = stall_counts_with(from).received;
    for (const Tally *tally = tallies; tally < tallies + count; tally++)
        if (tally->to == layout.rank && tally->messages != received)
            fprintf(stderr,
                    "whimbrel: rank %d: %" PRIu64 " of the %" PRIu64 " messages from rank %d are missing\n",
                    layout.rank, tally->messages - received, tally->messages, from);
}

void lost_messages_report(Bootstrap *bootstrap, double seconds_at_rest, bool messages_missing)
{
    print_waits();
    Blob *blobs = gather_tallies(bootstrap);
    for (int rank = 0; rank < layout.rank_count; rank++)
        print_shortfall(rank, blobs[rank].bytes, blobs[rank].size / sizeof(Tally));
    bootstrap_free_blobs(bootstrap, blobs);
    bootstrap_barrier(bootstrap, NULL, NULL);
    while (layout.rank > 0)
        pause();
    whim_abort(
        "the job has stalled: nothing has run for %.0f s, and the network has not delivered %s (UCX %s); "
        "WHIM_STALL_SECONDS sets the time allowed",
        seconds_at_rest, messages_missing ? "all messages" : "the runtime's own signals", port_ucx_version());
}
