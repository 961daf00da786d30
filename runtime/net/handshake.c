#include "net/handshake.h"

#include "core/layout.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>
#include <whimbrel/job.h>

typedef struct {
    uint64_t table_hash;
    int threads;
    Transport transport;
    cpu_set_t cores;
    char host[HOST_NAME_MAX + 1];
} Greeting;

static void compose(Greeting *greeting, const Options *options, uint64_t table_hash)
{
    memset(greeting, 0, sizeof *greeting);
    greeting->table_hash = table_hash;
    greeting->threads = options->threads;
    greeting->transport = options->transport;
    if (sched_getaffinity(0, sizeof greeting->cores, &greeting->cores) != 0)
        whim_abort("cannot learn which cores this process may use: %s", strerror(errno));
    if (gethostname(greeting->host, sizeof greeting->host - 1) != 0)
        whim_abort("cannot learn the host's name: %s", strerror(errno));
}

static void require_match(const Blob *blobs, int rank)
{
    const Greeting *first = blobs[0].bytes, *other = blobs[rank].bytes;
    if (blobs[rank].size != sizeof *other || other->table_hash != first->table_hash)
        whim_abort("ranks 0 and %d run different programs: their types, methods or reducers differ", rank);
    if (other->threads != first->threads)
        whim_abort("ranks 0 and %d have different values of WHIM_THREADS", rank);
    if (other->transport != first->transport)
        whim_abort("ranks 0 and %d have different values of WHIM_TRANSPORT", rank);
}

typedef struct {
    int ranks, cores;
} Host;

/* The ranks on the same host as `rank`, and the cores that they may use between them. */
static Host survey_host(const Blob *blobs, int rank)
{
    const Greeting *own = blobs[rank].bytes;
    cpu_set_t cores = own->cores;
    int ranks = 1;
    for (int other = 0; other < layout.rank_count; other++) {
        const Greeting *greeting = blobs[other].bytes;
        if (other != rank && strcmp(greeting->host, own->host) == 0) {
            CPU_OR(&cores, &cores, &greeting->cores);
            ranks++;
        }
    }
    return (Host){ranks, CPU_COUNT(&cores)};
}

/* Every rank must reach the same number, so all go by rank 0's host. */
static int default_worker_count(const Blob *blobs)
{
    Host host = survey_host(blobs, 0);
    return host.cores > host.ranks ? host.cores / host.ranks : 1;
}

Agreement handshake(Bootstrap *bootstrap, const Options *options, uint64_t table_hash)
{
    Greeting greeting;
    compose(&greeting, options, table_hash);
    Blob *blobs = bootstrap_allgather(bootstrap, &greeting, sizeof greeting, NULL, NULL);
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
