/* A process joins a round once it has been at rest for a whole watch. Counts only grow, so if their sum is
 * the same in two rounds, all processes were at rest together in between. Time is counted in watches slept
 * through, not read from a clock, so a job that is stopped and resumed loses at most one. */
#include "job/lookout.h"

#include "base/nap.h"
#include "core/hooks.h"
#include "job/lost.h"
#include "job/stall.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum { WATCHES_PER_LIMIT = 10 };
/* UCX tells nothing about a transfer until it is complete, so one gets the time that a very slow link needs.
 */
constexpr double SLOWEST_BYTES_PER_SECOND = 1e6;
constexpr double NAP_IN_A_ROUND = 0.1;
constexpr double LIMIT_WHEN_OFF = 1e6;

typedef struct {
    uint64_t events;  /* work begun and finished, and messages run */
    PeerCounts links; /* to all other processes */
    bool idle;        /* its only unfinished work is messages to them */
    bool closing;
    char padding[6]; /* named, so that no undefined bytes are sent */
    double limit;
} Sighting;

static struct {
    Bootstrap *bootstrap;
    Fabric *fabric;
    double limit;
    pthread_t thread;
    Nap nap; /* over once the job is closing */
    atomic_bool stood_down;
} lookout;

static void add_links(PeerCounts *sum, PeerCounts links)
{
    sum->sent += links.sent;
    sum->received += links.received;
    sum->bytes_sent += links.bytes_sent;
    sum->bytes_received += links.bytes_received;
}

/* The counts may be torn, but then the next sighting differs. */
static Sighting look(void)
{
    uint64_t begun = external_holds_taken(), finished = 0;
    for (int index = 0; index < layout.worker_count; index++) {
        begun += atomic_load_explicit(&workers[index].begun, memory_order_relaxed);
        finished += atomic_load_explicit(&workers[index].finished, memory_order_relaxed);
    }
    Sighting own = {.limit = lookout.limit};
    for (int rank = 0; rank < layout.rank_count; rank++)
        add_links(&own.links, stall_counts_with(rank));
    own.events = begun + finished + own.links.received;
    own.idle = begun + own.links.received == finished + own.links.sent &&
               !atomic_load_explicit(&lookout.stood_down, memory_order_relaxed);
    return own;
}

/* `own` is the latest sighting, before and after. */
static void await_rest(Sighting *own)
{
    while (nap_take(&lookout.nap, lookout.limit / WATCHES_PER_LIMIT)) {
        uint64_t events = own->events;
        *own = look();
        if (own->idle && own->events == events)
            return;
    }
    own->closing = true;
}

/* A round stays open until the busiest process rests or closes. Another may need this one's last messages
 * before it can close, and by then no worker sends them. */
static bool pass_time(void *)
{
    return !nap_take(&lookout.nap, NAP_IN_A_ROUND) && fabric_progress(lookout.fabric);
}

/* The job's counts. It is idle if all processes are, and closing if all are. */
static Sighting hold_round(Sighting own)
{
    Blob *blobs = bootstrap_allgather(lookout.bootstrap, &own, sizeof own, pass_time, NULL);
    Sighting job = {.idle = true, .closing = true};
    for (int rank = 0; rank < layout.rank_count; rank++) {
        const Sighting *other = blobs[rank].bytes;
        job.events += other->events;
        add_links(&job.links, other->links);
        job.idle &= other->idle && !other->closing;
        job.closing &= other->closing;
        job.limit = fmax(job.limit, other->limit);
    }
    bootstrap_free_blobs(lookout.bootstrap, blobs);
    return job;
}

static void *keep_watch(void *)
{
    Sighting own = {}, job = {};
    for (uint64_t watches = 0; !job.closing;) {
        uint64_t events = job.events;
        await_rest(&own);
        job = hold_round(own);
        watches = job.idle && job.events == events ? watches + 1 : 0;
        double rest = job.limit * (double)watches / WATCHES_PER_LIMIT;
        double transfers =
            (double)(job.links.bytes_sent - job.links.bytes_received) / SLOWEST_BYTES_PER_SECOND;
        if (watches && rest >= job.limit + transfers)
            lost_messages_report(lookout.bootstrap, rest, job.links.sent != job.links.received);
    }
    return NULL;
}

void lookout_open(Bootstrap *bootstrap, Fabric *fabric, uint64_t limit_seconds)
{
    lookout.bootstrap = bootstrap;
    lookout.fabric = fabric;
    lookout.limit = limit_seconds ? (double)limit_seconds : LIMIT_WHEN_OFF;
    lookout.nap = (Nap)NAP_INITIALIZER;
    atomic_store_explicit(&lookout.stood_down, limit_seconds == 0, memory_order_relaxed);
    int error = pthread_create(&lookout.thread, NULL, keep_watch, NULL);
    if (error)
        whim_abort("cannot start the thread that looks for lost messages: %s", strerror(error));
}

void lookout_stand_down(void)
{
    atomic_store_explicit(&lookout.stood_down, true, memory_order_relaxed);
}

void lookout_close(void)
{
    nap_end(&lookout.nap);
    pthread_join(lookout.thread, NULL);
}
