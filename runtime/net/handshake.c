#include "net/handshake.h"

#include "core/layout.h"
#include "core/memory.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <whimbrel/job.h>

typedef struct {
    uint64_t table_hash;
    int threads;
    Transport transport;
    bool statistics, trace;
    char host[HOST_NAME_MAX + 1];
    size_t set_count;
    cpu_set_t cores[]; /* one mask, as long as the host needs */
} Greeting;

enum { MOST_CORE_SETS = 1024 };

static size_t greeting_size(size_t set_count)
{
    return sizeof(Greeting) + set_count * sizeof(cpu_set_t);
}

/* The kernel refuses a mask that is shorter than its own, and does not say how long that is. */
static Greeting *greeting_with_cores(void)
{
    for (size_t set_count = 1;; set_count *= 2) {
        Greeting *greeting = memory_zeroed(1, greeting_size(set_count));
        greeting->set_count = set_count;
        if (sched_getaffinity(0, set_count * sizeof(cpu_set_t), greeting->cores) == 0)
            return greeting;
        if (errno != EINVAL || set_count == MOST_CORE_SETS)
            whim_abort("cannot learn which cores this process may use: %s", strerror(errno));
        free(greeting);
    }
}

static Greeting *compose(const Options *options, uint64_t table_hash)
{
    Greeting *greeting = greeting_with_cores();
    greeting->table_hash = table_hash;
    greeting->threads = options->threads;
    greeting->transport = options->transport;
    greeting->statistics = options->statistics;
    greeting->trace = options->trace_path != NULL;
    if (gethostname(greeting->host, sizeof greeting->host - 1) != 0)
        whim_abort("cannot learn the host's name: %s", strerror(errno));
    return greeting;
}

static void require_match(const Blob *blobs, int rank)
{
    const Greeting *first = blobs[0].bytes, *other = blobs[rank].bytes;
    if (blobs[rank].size < sizeof *other || blobs[rank].size != greeting_size(other->set_count) ||
        other->table_hash != first->table_hash)
        whim_abort("ranks 0 and %d run different programs: their types, methods or reducers differ", rank);
    if (other->threads != first->threads)
        whim_abort("ranks 0 and %d have different values of WHIM_THREADS", rank);
    if (other->transport != first->transport)
        whim_abort("ranks 0 and %d have different values of WHIM_TRANSPORT", rank);
    if (other->statistics != first->statistics || other->trace != first->trace)
        whim_abort("ranks 0 and %d differ in whether WHIM_STATS or WHIM_TRACE is on", rank);
}

typedef struct {
    int ranks, cores;
} Host;

/* The ranks on the same host as `rank`, and the cores that they may use between them. */
static Host survey_host(const Blob *blobs, int rank)
{
    const Greeting *own = blobs[rank].bytes;
    cpu_set_t *cores = memory_zeroed(own->set_count, sizeof *cores);
    Host host = {.ranks = 1};
    for (int other = 0; other < layout.rank_count; other++) {
        const Greeting *greeting = blobs[other].bytes;
        if (strcmp(greeting->host, own->host) != 0)
            continue;
        host.ranks += other != rank;
        for (size_t set = 0; set < own->set_count && set < greeting->set_count; set++)
            CPU_OR(&cores[set], &cores[set], &greeting->cores[set]);
    }
    host.cores = CPU_COUNT_S(own->set_count * sizeof *cores, cores);
    free(cores);
    return host;
}

/* Every rank must reach the same number, so all go by rank 0's host. */
static int default_worker_count(const Blob *blobs)
{
    Host host = survey_host(blobs, 0);
    int share = host.cores > host.ranks ? host.cores / host.ranks : 1;
    return share < MOST_WORKERS_PER_PROCESS ? share : MOST_WORKERS_PER_PROCESS;
}

Agreement handshake(Bootstrap *bootstrap, const Options *options, uint64_t table_hash)
{
    Greeting *greeting = compose(options, table_hash);
    Blob *blobs = bootstrap_allgather(bootstrap, greeting, greeting_size(greeting->set_count), NULL, NULL);
    free(greeting);
    for (int rank = 0; rank < layout.rank_count; rank++)
        require_match(blobs, rank);
    int worker_count = options->threads ? options->threads : default_worker_count(blobs);
    Host host = survey_host(blobs, layout.rank);
    bootstrap_free_blobs(bootstrap, blobs);

    if (layout.rank_count > 1 << RANK_BITS || layout.rank_count * worker_count > 1 << JOB_WORKER_BITS)
        whim_abort("a job has at most %d processes and %d workers", 1 << RANK_BITS, 1 << JOB_WORKER_BITS);
    return (Agreement){worker_count, .one_host = host.ranks == layout.rank_count,
                       .crowded = host.ranks * worker_count > host.cores};
}
