#include "core/stall.h"

#include "balance/balancer.h"
#include "collective/reduction.h"
#include "core/future.h"
#include "core/registry.h"
#include "core/transports.h"
#include "gpu/batcher.h"
#include "inbox/inbox.h"
#include "object/callback.h"
#include "object/collection.h"
#include "spawn/spawned.h"

#include <inttypes.h>
#include <stdarg.h>

#define VERDICT "the job has stalled: the driver waits for a future, but no work is left anywhere"

enum { MOST_LINES_OF_A_KIND = 8 };

struct StallNotes {
    FILE *out;
    int worker;
    size_t lines; /* of the current kind */
};

/* Only the driver's worker uses these. */
static WhimTimer *deadline;
static int workers_heard;

static void begin_line(const StallNotes *notes)
{
    fprintf(notes->out, "whimbrel: rank %d worker %d: ", layout.rank, notes->worker);
}

void stall_note(StallNotes *notes, const char *format, ...)
{
    if (++notes->lines > MOST_LINES_OF_A_KIND)
        return;
    begin_line(notes);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(notes->out, format, arguments);
    va_end(arguments);
    fputc('\n', notes->out);
}

static void end_kind(StallNotes *notes)
{
    if (notes->lines > MOST_LINES_OF_A_KIND) {
        begin_line(notes);
        fprintf(notes->out, "and %zu more like that\n", notes->lines - MOST_LINES_OF_A_KIND);
    }
    notes->lines = 0;
}

void stall_name_callback(char *name, size_t size, WhimCallback callback)
{
    if (callback.kind == CALLBACK_FUTURE) {
        snprintf(name, size, "future %" PRId64, callback.tag);
    } else if (callback.kind == CALLBACK_CHARE || callback.kind == CALLBACK_COLLECTION) {
        snprintf(name, size, "%s with tag %" PRId64, registry_label_name(WHIM_TABLE_METHODS, callback.method),
                 callback.tag);
    } else {
        snprintf(name, size, "nobody");
    }
}

void stall_note_round(StallNotes *notes, const char *reducer, uint64_t serial, WhimCallback done,
                      int64_t size, int64_t collected, int64_t expected)
{
    char receiver[256];
    stall_name_callback(receiver, sizeof receiver, done);
    stall_note(notes,
               "reduction %" PRIu64 " of a collection of %" PRId64 " (%s, for %s) has %" PRId64
               " of the %" PRId64 " contributions due here",
               serial, size, reducer, receiver, collected, expected);
}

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
        end_kind(&notes);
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
