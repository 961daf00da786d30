#include "net/handshake.h"

#include "base/layout.h"
#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>
#include <whimbrel/job.h>

typedef struct {
    uint64_t table_hash;
    uint64_t key; /* rank 0's becomes the job's */
    int threads;
    Transport transport;
    bool statistics, trace;
    Host host;
    uint64_t card_view;
    size_t mask_size;
    cpu_set_t mask[];
} Greeting;

static uint64_t random_key(void)
{
    uint64_t key;
    if (TEMP_FAILURE_RETRY(getrandom(&key, sizeof key, 0)) != sizeof key)
        whim_abort("cannot get a random key for the job: %s", strerror(errno));
    return key;
}

static Greeting *compose(const Options *options, uint64_t table_hash, uint64_t card_view)
{
    CpuMask mask = cpu_mask_of_thread();
    if (!mask.bits)
        whim_abort("cannot learn which cores this process may use: %s", strerror(errno));
    Greeting *greeting = memory_zeroed(1, sizeof *greeting + mask.size);
    greeting->mask_size = mask.size;
    memcpy(greeting->mask, mask.bits, mask.size);
    free(mask.bits);
    greeting->table_hash = table_hash;
    greeting->threads = options->threads;
    greeting->transport = options->transport;
    greeting->statistics = options->statistics;
    greeting->trace = options->trace_path != NULL;
    if (layout.rank_count > 1) {
        greeting->key = random_key();
        host_identify(&greeting->host);
        greeting->card_view = card_view;
    }
    return greeting;
}

static void require_match(const Blob *blobs, int rank)
{
    const Greeting *first = blobs[0].bytes, *other = blobs[rank].bytes;
    if (blobs[rank].size < sizeof *other || blobs[rank].size != sizeof *other + other->mask_size ||
        other->table_hash != first->table_hash)
        whim_abort("ranks 0 and %d run different programs: their types, methods or reducers differ", rank);
    if (other->threads != first->threads)
        whim_abort("ranks 0 and %d have different values of WHIM_THREADS", rank);
    if (other->transport != first->transport)
        whim_abort("ranks 0 and %d have different values of WHIM_TRANSPORT", rank);
    if (other->statistics != first->statistics || other->trace != first->trace)
        whim_abort("ranks 0 and %d differ in whether WHIM_STATS or WHIM_TRACE is on", rank);
}

static const Host *host_of(const Blob *blobs, int rank)
{
    return &((const Greeting *)blobs[rank].bytes)->host;
}

static Machine machine_of(const Blob *blobs, int rank)
{
    Machine machine = {.kin = bitmap_of_cpu(rank)};
    size_t capacity = 0, view_capacity = 0;
    for (int other = 0; other < layout.rank_count; other++) {
        if (!hosts_share_cores(host_of(blobs, rank), host_of(blobs, other)))
            continue;
        if (other == rank)
            machine.own = machine.rank_count;
        if (hosts_are_kin(host_of(blobs, rank), host_of(blobs, other)))
            hwloc_bitmap_set(machine.kin, (unsigned)other);
        const Greeting *greeting = blobs[other].bytes;
        machine.masks =
            memory_reserve(machine.masks, &capacity, machine.rank_count + 1, sizeof(hwloc_bitmap_t));
        machine.card_views =
            memory_reserve(machine.card_views, &view_capacity, machine.rank_count + 1, sizeof(CardView));
        machine.card_views[machine.rank_count] = (CardView){other, greeting->card_view};
        machine.masks[machine.rank_count++] = bitmap_of_cpus(greeting->mask, greeting->mask_size);
    }
    return machine;
}

/* Every rank must reach the same number, so all go by rank 0's machine. */
static int default_worker_count(const Blob *blobs)
{
    Machine machine = machine_of(blobs, 0);
    int share = machine_cpus_per_rank(&machine);
    machine_free(&machine);
    return share < MOST_WORKERS_PER_PROCESS ? share : MOST_WORKERS_PER_PROCESS;
}

static Neighbourhood neighbourhood_of(const Blob *blobs, int worker_count)
{
    Host *hosts = memory_zeroed((size_t)layout.rank_count, sizeof *hosts);
    for (int rank = 0; rank < layout.rank_count; rank++)
        hosts[rank] = *host_of(blobs, rank);
    Neighbourhood neighbourhood = host_survey(&hosts[layout.rank], hosts, layout.rank_count, worker_count);
    free(hosts);
    return neighbourhood;
}

Agreement handshake(Bootstrap *bootstrap, const Options *options, uint64_t table_hash, uint64_t card_view)
{
    Greeting *greeting = compose(options, table_hash, card_view);
    Blob *blobs =
        bootstrap_allgather(bootstrap, greeting, sizeof *greeting + greeting->mask_size, NULL, NULL);
    free(greeting);
    for (int rank = 0; rank < layout.rank_count; rank++)
        require_match(blobs, rank);
    int worker_count = options->threads ? options->threads : default_worker_count(blobs);
    if (layout.rank_count > 1 << RANK_BITS || layout.rank_count * worker_count > 1 << JOB_WORKER_BITS)
        whim_abort("a job has at most %d processes and %d workers", 1 << RANK_BITS, 1 << JOB_WORKER_BITS);

    Agreement agreement = {
        .worker_count = worker_count,
        .key = ((const Greeting *)blobs[0].bytes)->key,
        .neighbourhood = neighbourhood_of(blobs, worker_count),
        .machine = machine_of(blobs, layout.rank),
    };
    agreement.crowded = machine_is_crowded(&agreement.machine, worker_count);
    bootstrap_free_blobs(bootstrap, blobs);
    return agreement;
}
