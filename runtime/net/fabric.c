#include "net/fabric.h"

#include "core/layout.h"
#include "net/ucx.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <ucs/debug/debug.h>

struct Fabric {
    ucp_context_h context;
    Port **ports;     /* by worker */
    Blob **addresses; /* by worker, then by rank */
};

/* UCX catches SIGHUP as soon as it is loaded, which would let a process outlive its terminal. */
__attribute__((constructor)) static void restore_hangup(void)
{
    struct sigaction action;
    if (sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
        ucs_debug_disable_signal(SIGHUP);
}

static void configure(ucp_config_t *config, const char *name, const char *value)
{
    ucx_require(ucp_config_modify(config, name, value), "take its configuration");
}

static void choose_transports(ucp_config_t *config, Transport transport, bool one_host)
{
    if (transport == TRANSPORT_SHM && !one_host)
        whim_abort("the shm transport needs all ranks on one host");
    if (transport == TRANSPORT_TCP) {
        configure(config, "TLS", "tcp");
        if (one_host)
            configure(config, "NET_DEVICES", "lo");
    } else if (one_host) {
        /* Naming them keeps UCX from listening on the network, and from cross-memory attach, which aborts
         * where the kernel denies it. */
        configure(config, "TLS", "posix,sysv");
    } else if (!getenv("UCX_TLS")) {
        configure(config, "TLS", "^cma");
    }
    /* Otherwise UCX polls a transport only after its first wake-up, which shared memory may drop. */
    if (transport != TRANSPORT_TCP)
        configure(config, "ADAPTIVE_PROGRESS", "n");
}

static ucp_context_h open_context(Transport transport, bool one_host)
{
    ucp_config_t *config;
    ucx_require(ucp_config_read(NULL, NULL, &config), "read its configuration");
    choose_transports(config, transport, one_host);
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

Fabric *fabric_open(Bootstrap *bootstrap, Transport transport, bool one_host)
{
    Fabric *fabric = memory_alloc(sizeof *fabric);
    fabric->context = open_context(transport, one_host);
    fabric->ports = memory_zeroed((size_t)layout.worker_count, sizeof(Port *));
    fabric->addresses = memory_zeroed((size_t)layout.worker_count, sizeof(Blob *));
    for (int worker = 0; worker < layout.worker_count; worker++)
        fabric->ports[worker] =
            port_open(fabric->context, place_number((Place){layout.rank, worker}), fabric->addresses);
    for (int worker = 0; worker < layout.worker_count; worker++) {
        Blob address = port_address(fabric->ports[worker]);
        fabric->addresses[worker] = bootstrap_allgather(bootstrap, address.bytes, address.size, NULL, NULL);
    }
    return fabric;
}

Port *fabric_port(const Fabric *fabric, int worker)
{
    return fabric->ports[worker];
}

static bool progress_ports(void *context)
{
    const Fabric *fabric = context;
    bool moved = false;
    for (int worker = 0; worker < layout.worker_count; worker++) {
        Fifo arrivals = {0};
        moved |= port_progress(fabric->ports[worker], NULL, &arrivals);
        if (arrivals.first)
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
            if (!progress_ports(fabric))
                sched_yield();
    bootstrap_barrier(bootstrap, progress_ports, fabric);
}

/* UCX reports a flush or a close as done while sends are still pending, so the ports go by their own counts,
 * and no rank moves on before all have. */
void fabric_close(Fabric *fabric, Bootstrap *bootstrap)
{
    complete_everywhere(fabric, bootstrap, port_drain);
    complete_everywhere(fabric, bootstrap, port_disconnect);
    for (int worker = 0; worker < layout.worker_count; worker++) {
        port_close(fabric->ports[worker]);
        bootstrap_free_blobs(bootstrap, fabric->addresses[worker]);
    }
    ucp_cleanup(fabric->context);
    free(fabric->ports);
    free(fabric->addresses);
    free(fabric);
}
