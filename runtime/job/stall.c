#include "job/stall.h"

#include "balance/balancer.h"
#include "collective/reduction.h"
#include "gpu/batcher.h"
#include "inbox/inbox.h"
#include "net/transports.h"
#include "object/collection.h"
#include "object/future.h"
#include "spawn/spawned.h"

#include <inttypes.h>

#define VERDICT "the job has stalled: the driver waits for a future, but no work is left anywhere"

/* Only the driver's worker uses these. */
static WhimTimer *deadline;
static int workers_heard;

static void note_driver(const Worker *worker, StallNotes *notes)
{
    if (place_number(worker_place(worker)) == place_number(DRIVER_PLACE))
        futures_note_waits(notes);
}

static void note_batchers(const Worker *worker, StallNotes *notes)
{
    if (worker->index == 0)
        batchers_note_waits(notes);
}

PeerCounts stall_counts_with(int rank)
{
    PeerCounts counts = {};
    for (int index = 0; index < layout.worker_count; index++)
        port_add_counts(workers[index].port, rank, &counts);
    return counts;
}

static void note_peers(const Worker *worker, StallNotes *notes)
{
    for (int rank = 0; worker->index == 0 && worker->port && rank < layout.rank_count; rank++) {
        PeerCounts counts = stall_counts_with(rank);
        if (counts.sent || counts.received)
            stall_note(notes,
                       "this process has sent %" PRIu64 " messages to rank %d and run %" PRIu64 " from it%s",
                       counts.sent, rank, counts.received, transports_to(worker->port, rank).text);
    }
}

/* Each runs on every worker, and notes one kind of line. */
static void (*const reporters[])(const Worker *worker, StallNotes *notes) = {
    /* clang-format off */
    note_driver,
    inboxes_note_waits,
    inboxes_note_unexpected,
    reductions_note_waits,
    collections_note_waits,
    balancings_note_waits,
    spawned_note_waits,
    note_batchers,
    note_peers,
    /* clang-format on */
};

void stall_answer(Worker *worker, FILE *out)
{
    StallNotes notes = {.out = out, .worker = worker->index};
    for (size_t kind = 0; kind < sizeof reporters / sizeof *reporters; kind++) {
        reporters[kind](worker, &notes);
        stall_notes_end_kind(&notes);
    }
}

static void collect(Place, const void *lines, size_t size)
{
    fwrite(lines, 1, size, stderr);
    workers_heard++;
    whim_timer_start(deadline, STALL_SECONDS_FOR_AN_ANSWER);
}

static void finish(Worker *worker)
{
    if (worker->port)
        whim_abort(VERDICT " (UCX %s)", port_ucx_version());
    whim_abort(VERDICT);
}

const Survey stall_survey = {stall_answer, collect, finish};

static void give_up(void *)
{
    Place silent = place_numbered(workers_heard);
    whim_abort(VERDICT "; rank %d worker %d does not say what it waits for", silent.rank, silent.worker);
}

void stall_report(Worker *worker)
{
    fflush(stdout);
    deadline = whim_timer_create(give_up, NULL);
    whim_timer_start(deadline, STALL_SECONDS_FOR_AN_ANSWER);
    survey_start(worker, SURVEY_STALL);
}
