#include "net/fabric.h"

#include "base/layout.h"
#include "net/orphans.h"
#include "net/ucx.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucs/config/global_opts.h>
#include <ucs/debug/debug.h>

struct Fabric {
    Network network;
    Port **ports;        /* by worker */
    Blob *address_lists; /* by rank */
};

/* UCX catches SIGHUP as soon as it is loaded, which would let a process outlive its terminal. */
[[gnu::constructor]] static void restore_hangup(void)
{
    struct sigaction action;
    if (sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
        ucs_debug_disable_signal(SIGHUP);
}

static void configure(ucp_config_t *config, const char *name, const char *value)
{
    ucx_require(ucp_config_modify(config, name, value), "take its configuration");
}

/* One kind of shared memory is enough, and a second would be set up and polled too. Cross-memory attach is no
 * faster, and aborts the process where the kernel denies it. */
static void choose_shared_memory(ucp_config_t *config, const Neighbourhood *neighbourhood)
{
    static const char *const on_one_host[] = {[SHARE_BY_FILE] = "posix", [SHARE_BY_SEGMENT] = "sysv"};
    static const char *const across_hosts[] = {
        [SHARE_BY_FILE] = "^cma,sysv", [SHARE_BY_SEGMENT] = "^cma,posix", [SHARE_NOTHING] = "^cma,sm"};
    if (neighbourhood->whole_job) /* naming it keeps UCX from listening on the network */
        configure(config, "TLS", on_one_host[neighbourhood->sharing]);
    else if (!getenv("UCX_TLS"))
        configure(config, "TLS", across_hosts[neighbourhood->sharing]);
    else if (!getenv("UCX_MODULES"))
        ucs_global_opts_set_value("MODULES", "^cma");
    /* Otherwise UCX polls a transport only after its first wake-up, which shared memory may drop. */
    configure(config, "ADAPTIVE_PROGRESS", "n");
    /* Its queue takes 65 buffers. Filling the usual 512 would be most of a worker's start-up. */
    if (neighbourhood->whole_job)
        configure(config, "MM_RX_BUFS_GROW", "80");
}

static void choose_transports(ucp_config_t *config, Transport transport, const Neighbourhood *neighbourhood)
{
    if (transport == TRANSPORT_SHM && !neighbourhood->whole_job)
        whim_abort("the shm transport needs all ranks on one host, in the same IPC and network namespaces");
    if (transport != TRANSPORT_TCP) {
        choose_shared_memory(config, neighbourhood);
        return;
    }
    configure(config, "TLS", "tcp");
    if (neighbourhood->whole_job)
        configure(config, "NET_DEVICES", "lo");
}

static ucp_context_h open_context(Transport transport, const Neighbourhood *neighbourhood)
{
    ucp_config_t *config;
    ucx_require(ucp_config_read(NULL, NULL, &config), "read its configuration");
    choose_transports(config, transport, neighbourhood);
    ucp_params_t params = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED,
        .features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP,
        .mt_workers_shared = layout.worker_count > 1,
    };
    ucp_context_h context;
    ucx_require(ucp_init(&params, config, &context), "start");
    ucp_config_release(config);
    return context;
}

static const char *advice_on(bool shared_memory_only, Sharing sharing)
{
    if (!shared_memory_only)
        return "check the network, UCX_TLS and UCX_NET_DEVICES";
    if (sharing == SHARE_BY_FILE)
        return "ranks need room in /dev/shm and access to each other's /proc/PID/fd, or use --transport tcp";
    return "/dev/shm is too small or cannot be shared, and System V memory failed too: enlarge /dev/shm, "
           "raise "
           "kernel.shmmax, shmall and shmmni, or use --transport tcp";
}

/* A rank sends its workers' addresses as one blob, each after its size. */
static void exchange_addresses(Fabric *fabric, Bootstrap *bootstrap)
{
    char *bytes = NULL;
    size_t size = 0, capacity = 0;
    for (int worker = 0; worker < layout.worker_count; worker++) {
        Blob address = port_address(fabric->ports[worker]);
        bytes = memory_reserve(bytes, &capacity, size + sizeof address.size + address.size, 1);
        memcpy(mempcpy(bytes + size, &address.size, sizeof address.size), address.bytes, address.size);
        size += sizeof address.size + address.size;
    }
    fabric->address_lists = bootstrap_allgather(bootstrap, bytes, size, NULL, NULL);
    free(bytes);
    for (Place place = {}; place.rank < layout.rank_count; place.rank++) {
        const char *cursor = fabric->address_lists[place.rank].bytes;
        for (place.worker = 0; place.worker < layout.worker_count; place.worker++) {
            memcpy(&size, cursor, sizeof size);
            fabric->network.addresses[place_number(place)] = cursor + sizeof size;
            cursor += sizeof size + size;
        }
    }
}

Fabric *fabric_open(Bootstrap *bootstrap, Transport transport, const Agreement *agreement)
{
    const Neighbourhood *neighbourhood = &agreement->neighbourhood;
    bool shared_memory_only = neighbourhood->whole_job && transport != TRANSPORT_TCP;
    if (hwloc_bitmap_first(agreement->machine.kin) == layout.rank) /* a container has files of its own */
        orphans_remove();
    Fabric *fabric = memory_alloc(sizeof *fabric);
    fabric->network = (Network){
        .context = open_context(transport, neighbourhood),
        .addresses = memory_zeroed((size_t)job_worker_count(), sizeof(void *)),
        .key = agreement->key,
        .shared_memory_only = shared_memory_only,
        .advice = advice_on(shared_memory_only, neighbourhood->sharing),
    };
    fabric->ports = memory_zeroed((size_t)layout.worker_count, sizeof(Port *));
    for (int worker = 0; worker < layout.worker_count; worker++)
        fabric->ports[worker] = port_open(&fabric->network, place_number((Place){layout.rank, worker}));
    exchange_addresses(fabric, bootstrap);
    /* This maps the next rank's memory, so a host that forbids it fails now and not in mid-run. */
    if (shared_memory_only)
        port_connect(fabric->ports[0], place_number((Place){(layout.rank + 1) % layout.rank_count, 0}));
    return fabric;
}

Port *fabric_port(const Fabric *fabric, int worker)
{
    return fabric->ports[worker];
}

bool fabric_progress(void *fabric)
{
    bool moved = false;
    for (int worker = 0; worker < layout.worker_count; worker++) {
        Fifo arrivals = {};
        moved |= port_progress(fabric_port(fabric, worker), NULL, &arrivals);
        /* A probe is not work, so the end of the job may overtake it. */
        for (Message *message; (message = fifo_pop(&arrivals)); message_free(NULL, message))
            if (message_is_work(message))
                whim_abort("a message arrived after the job had ended");
    }
    return moved;
}

/* Takes a step on every port and sees it through on all ranks. */
static void complete_everywhere(Fabric *fabric, Bootstrap *bootstrap, void (*step)(Port *port))
{
    for (int worker = 0; worker < layout.worker_count; worker++)
        step(fabric->ports[worker]);
    for (int worker = 0; worker < layout.worker_count; worker++)
        while (port_is_busy(fabric->ports[worker]))
            if (!fabric_progress(fabric))
                sched_yield();
    bootstrap_barrier(bootstrap, fabric_progress, fabric);
}

/* UCX reports a flush or a close as done while sends are still pending, so the ports go by their own counts,
 * and no rank moves on before all have. */
void fabric_close(Fabric *fabric, Bootstrap *bootstrap)
{
    complete_everywhere(fabric, bootstrap, port_drain);
    complete_everywhere(fabric, bootstrap, port_disconnect);
    for (int worker = 0; worker < layout.worker_count; worker++)
        port_close(fabric->ports[worker]);
    bootstrap_free_blobs(bootstrap, fabric->address_lists);
    ucp_cleanup(fabric->network.context);
    free(fabric->ports);
    free((void *)fabric->network.addresses);
    free(fabric);
}
