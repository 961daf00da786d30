/* A port's life: opening, sleeping and closing. */
#include "base/layout.h"
#include "net/loan.h"

#include <stdlib.h>

/* UCX cannot signal that a full shared-memory queue has room again, so a worker with transfers under way
 * only naps. */
constexpr Nanoseconds BLOCKED_NAP = 50 * MICROSECOND;
constexpr Nanoseconds TRANSFER_NAP = MILLISECOND;
/* Over shared memory UCX wakes a worker with a datagram, which fills the sender's socket until that worker
 * next prepares to sleep. Once a few hundred do, UCX drops the next one, and no later message repeats it. */
constexpr Nanoseconds LONGEST_SLEEP = 20 * MILLISECOND;

Port *port_open(const Network *network, int number)
{
    Port *port = memory_zeroed_aligned(sizeof *port, CACHE_LINE);
    port->network = *network;
    port->header = (PacketHeader){.key = network->key, .sender = number};
    port->peers = memory_zeroed((size_t)job_worker_count(), sizeof *port->peers);
    ucp_worker_params_t params = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                  .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    ucs_status_t status = ucp_worker_create(network->context, &params, &port->ucp);
    if (status != UCS_OK)
        whim_abort("UCX cannot create a worker: %s; %s", ucs_status_string(status), network->advice);
    port_set_handlers(port);
    port->loan_datatype = loan_datatype_create();
    ucp_address_t *address;
    ucx_require(ucp_worker_get_address(port->ucp, &address, &port->own_address.size), "give its address");
    port->own_address.bytes = address;
    return port;
}

Blob port_address(const Port *port)
{
    return port->own_address;
}

int port_descriptor(const Port *port)
{
    int fd;
    ucx_require(ucp_worker_get_efd(port->ucp, &fd), "give a descriptor to sleep on");
    return fd;
}

Nanoseconds port_arm(Port *port)
{
    if (!lanes_begin_sleep(port))
        return 0;
    ucs_status_t status = ucp_worker_arm(port->ucp);
    if (status == UCS_ERR_BUSY)
        return port->requests_under_way ? BLOCKED_NAP : 0;
    ucx_require(status, "prepare to sleep");
    return port->requests_under_way ? TRANSFER_NAP : LONGEST_SLEEP;
}

void port_add_counts(const Port *port, int rank, PeerCounts *sum)
{
    for (Place place = {rank, 0}; place.worker < layout.worker_count; place.worker++) {
        const Peer *peer = &port->peers[place_number(place)];
        sum->sent += tally_read(&peer->sent.messages);
        sum->received += tally_read(&peer->received.messages);
        sum->bytes_sent += tally_read(&peer->sent.bytes);
        sum->bytes_received += tally_read(&peer->received.bytes);
    }
}

struct ucp_ep *port_endpoint(const Port *port, int to)
{
    return port->peers[to].endpoint;
}

const char *port_ucx_version(void)
{
    return ucp_get_version_string();
}

bool port_is_busy(const Port *port)
{
    return port->requests_under_way || port->listed;
}

static void on_shutdown_step(void *request, ucs_status_t status, void *port)
{
    port_end_request(port, request, status, "shut down");
}

/* Only ours: UCX also keeps an endpoint for any stranger that has called, who may never answer. */
static void on_each_endpoint(Port *port, ucs_status_ptr_t (*step)(ucp_ep_h, const ucp_request_param_t *))
{
    ucp_request_param_t params = {.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
                                  .cb.send = on_shutdown_step,
                                  .user_data = port};
    for (Peer *peer = port->peers; peer < port->peers + job_worker_count(); peer++)
        if (peer->endpoint)
            port->requests_under_way += ucx_under_way(step(peer->endpoint, &params), "shut down");
}

void port_drain(Port *port)
{
    port_flush(port);
    on_each_endpoint(port, ucp_ep_flush_nbx);
}

void port_disconnect(Port *port)
{
    for (Peer *peer = port->peers; peer < port->peers + job_worker_count(); peer++)
        lane_leave(&peer->writer);
    on_each_endpoint(port, ucp_ep_close_nbx);
}

void port_close(Port *port)
{
    for (Peer *peer = port->peers; peer < port->peers + job_worker_count(); peer++)
        free(peer->writer.offer);
    lanes_close(port);
    ucp_worker_release_address(port->ucp, port->own_address.bytes);
    ucp_worker_destroy(port->ucp);
    ucp_dt_destroy(port->loan_datatype);
    packet_pool_clear(&port->packets);
    free(port->peers);
    free(port);
}
