/* The floor under tests/bench/runtime: UCX's active messages over shared memory, with nothing on top.
 *
 *     whimrun -n 2 tests/bench/ucx [round-trip] [payload]
 *
 * Each rank spins, and sends from and receives into one block that it never frees. UCX_TLS chooses other
 * transports. */
#include "net/bootstrap.h"
#include "timing.h"

#include <err.h>
#include <string.h>
#include <time.h>
#include <ucp/api/ucp.h>

enum { HANDLER };

typedef struct {
    Bootstrap *bootstrap;
    ucp_context_h context;
    ucp_worker_h worker;
    ucp_ep_h partner;
    void *block;
    size_t size;
    bool arrived;
    void *fetch; /* of what has arrived, if it is still under way */
} End;

static void require(ucs_status_t status)
{
    if (status != UCS_OK)
        errx(EXIT_FAILURE, "%s", ucs_status_string(status));
}

static void complete(const End *end, void *request)
{
    if (!UCS_PTR_IS_PTR(request)) {
        require(UCS_PTR_STATUS(request));
        return;
    }
    while (ucp_request_check_status(request) == UCS_INPROGRESS)
        ucp_worker_progress(end->worker);
    require(ucp_request_check_status(request));
    ucp_request_free(request);
}

static ucs_status_t on_arrival(void *context, const void *, size_t, void *data, size_t size,
                               const ucp_am_recv_param_t *attributes)
{
    End *end = context;
    end->arrived = true;
    if (attributes->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV) {
        end->fetch = ucp_am_recv_data_nbx(end->worker, data, end->block, size, &(ucp_request_param_t){});
        return UCS_INPROGRESS;
    }
    end->fetch = NULL;
    memcpy(end->block, data, size);
    return UCS_OK;
}

static void throw_block(const End *end)
{
    static const ucp_request_param_t plain;
    complete(end, ucp_am_send_nbx(end->partner, HANDLER, NULL, 0, end->block, end->size, &plain));
}

static void catch_block(End *end)
{
    while (!end->arrived)
        ucp_worker_progress(end->worker);
    end->arrived = false;
    complete(end, end->fetch);
}

static bool progress(void *end)
{
    return ucp_worker_progress(((End *)end)->worker) != 0;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void bounce(End *end, int64_t repetitions)
{
    bool leads = bootstrap_rank(end->bootstrap) == 0;
    for (int64_t i = 0; i < repetitions; i++) {
        if (leads)
            throw_block(end);
        catch_block(end);
        if (!leads)
            throw_block(end);
    }
}

/* Both ranks return rank 0's time, so that they agree on the next sample's length. */
static double sample(void *context, int64_t repetitions)
{
    End *end = context;
    bounce(end, 1);
    double elapsed = -seconds();
    bounce(end, repetitions);
    elapsed += seconds();
    Blob *times = bootstrap_allgather(end->bootstrap, &elapsed, sizeof elapsed, progress, end);
    memcpy(&elapsed, times[0].bytes, sizeof elapsed);
    bootstrap_free_blobs(end->bootstrap, times);
    return elapsed;
}

static Timing measure(End *end, size_t size)
{
    end->size = size;
    return time_repetitions(sample, end);
}

static void open_worker(End *end)
{
    setenv("UCX_TLS", "posix", false);
    require(ucp_init(&(ucp_params_t){.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_AM},
                     NULL, &end->context));
    require(ucp_worker_create(end->context, &(ucp_worker_params_t){}, &end->worker));
    ucp_am_handler_param_t handler = {.field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID |
                                                    UCP_AM_HANDLER_PARAM_FIELD_CB |
                                                    UCP_AM_HANDLER_PARAM_FIELD_ARG,
                                      .id = HANDLER,
                                      .cb = on_arrival,
                                      .arg = end};
    require(ucp_worker_set_am_recv_handler(end->worker, &handler));
}

static void connect_partner(End *end)
{
    ucp_address_t *address;
    size_t size;
    require(ucp_worker_get_address(end->worker, &address, &size));
    Blob *addresses = bootstrap_allgather(end->bootstrap, address, size, NULL, NULL);
    ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                              .address = addresses[1 - bootstrap_rank(end->bootstrap)].bytes};
    require(ucp_ep_create(end->worker, &params, &end->partner));
    bootstrap_free_blobs(end->bootstrap, addresses);
    ucp_worker_release_address(end->worker, address);
}

static void run(End *end, const char *benchmark)
{
    if (strcmp(benchmark, "round-trip") == 0) {
        Timing timing = measure(end, sizeof(int64_t));
        print_row("round trip, 8 B", timing.median, timing.best, "us");
    } else if (strcmp(benchmark, "payload") == 0) {
        for (size_t size = SMALLEST_PAYLOAD; size <= LARGEST_PAYLOAD; size *= 4)
            print_payload_row(size, "", measure(end, size));
    } else {
        errx(EXIT_FAILURE, "the benchmarks are round-trip and payload, not '%s'", benchmark);
    }
}

int main(int argc, char **argv)
{
    End end = {.bootstrap = bootstrap_open(), .block = malloc(LARGEST_PAYLOAD)};
    if (bootstrap_rank_count(end.bootstrap) != 2)
        errx(EXIT_FAILURE, "this takes two processes");
    if (!end.block || (bootstrap_rank(end.bootstrap) == 1 && !freopen("/dev/null", "w", stdout)))
        err(EXIT_FAILURE, "cannot start");
    memset(end.block, 1, LARGEST_PAYLOAD);
    open_worker(&end);
    connect_partner(&end);
    if (argc == 1) {
        run(&end, "round-trip");
        run(&end, "payload");
    }
    for (int i = 1; i < argc; i++)
        run(&end, argv[i]);
    ucp_worker_destroy(end.worker);
    ucp_cleanup(end.context);
    bootstrap_close(end.bootstrap);
    free(end.block);
    return 0;
}
