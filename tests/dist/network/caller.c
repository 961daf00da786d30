/* Both sides of a stray call.
 *
 *     caller                     a job that prints how to reach it, and waits for one greeting
 *     caller KEY TARGET STYLE    a bare UCX client that sends it greetings, and then neither answers nor
 * exits
 *
 * A client with the right key is heard, which shows that the others lack nothing else. */
#include "core/worker.h"
#include "net/peer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <whimbrel.h>

typedef struct {
    char unused;
} Door;
WHIM_CHARE(Door);

static int greetings;

WHIM_METHOD(Door, greet, WhimNothing)
{
    greetings++;
}

static void print_hex(const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++)
        printf("%02x", ((const unsigned char *)bytes)[at]);
}

static int await_greeting(int, char **)
{
    WhimChare door = whim_chare(Door, 0);
    static Envelope envelope;
    envelope = (Envelope){.kind = MESSAGE_INVOKE,
                          .collection = door.collection.id,
                          .number = whim_method_greet.entry.number,
                          .args_size = sizeof(WhimNothing)};
    Blob address = port_address(this_worker->port);
    printf("%" PRIu64 " ", this_worker->port->network.key);
    print_hex(&envelope, sizeof envelope);
    print_hex(address.bytes, address.size);
    printf("\n");
    while (!greetings) {
        WhimFuture *pause = whim_future();
        whim_after(0.002, whim_fulfil(pause));
        whim_wait(pause);
        whim_future_free(pause);
    }
    count_one(&this_worker->begun); /* no rank counted it as sent */
    printf("greetings: %d\n", greetings);
    return 0;
}

enum { BULK = 1 << 17, DEADLINE_SECONDS = 60 };

typedef struct {
    ucp_worker_h worker;
    ucp_ep_h endpoint;
    PacketHeader header;
    Envelope envelope;
    PacketPool pool;
    char *bulk;
} Client;

static void complete(const Client *client, void *request)
{
    if (!ucx_under_way(request, "send"))
        return;
    while (ucp_request_check_status(request) == UCS_INPROGRESS)
        if (!ucp_worker_progress(client->worker))
            usleep(100);
    ucp_request_free(request);
}

static void call(const Client *client, unsigned handler, Blob header, Blob data, uint32_t flags)
{
    ucp_request_param_t params = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS, .flags = flags};
    complete(client, ucp_am_send_nbx(client->endpoint, handler, header.bytes, header.size, data.bytes,
                                     data.size, &params));
}

static Blob greeting_batch(Client *client)
{
    Packet *packet = packet_create(&client->pool, client->header, 0);
    packet_append(packet, &(Envelope){}, &client->envelope, (char[SMALL_BODY]){}, NULL);
    return (Blob){packet->bytes, packet->size};
}

/* Announces more data than any machine could allocate. */
static Blob boastful_header(Client *client)
{
    Envelope envelope = client->envelope;
    envelope.data_size = UINT64_C(1) << 62;
    Packet *packet = packet_create_large(&client->pool, client->header, &envelope, WHIM_NOTHING, NULL);
    return (Blob){packet->bytes, packet->size};
}

/* Every handler, one that the runtime does not use included, gets every shape of packet by both protocols. */
static void try_everything(Client *client)
{
    Blob shapes[] = {
        {}, {client->bulk, 3}, greeting_batch(client), boastful_header(client), {client->bulk, BULK}};
    enum { SHAPES = sizeof shapes / sizeof *shapes };
    for (unsigned handler = 0; handler <= HANDLER_COUNT; handler++)
        for (int header = 0; header < SHAPES - 1; header++)
            for (int data = 0; data < SHAPES; data++)
                for (int eager = !shapes[data].size; eager < 2; eager++)
                    call(client, handler < HANDLER_COUNT ? handler : UINT16_MAX, shapes[header], shapes[data],
                         eager ? UCP_AM_SEND_FLAG_EAGER : UCP_AM_SEND_FLAG_RNDV);
}

static void connect_client(Client *client, const char *target)
{
    size_t size = strlen(target) / 2;
    unsigned char *bytes = memory_alloc(size);
    for (size_t at = 0; at < size; at++)
        bytes[at] = (unsigned char)strtoul((char[]){target[2 * at], target[2 * at + 1], '\0'}, NULL, 16);
    memcpy(&client->envelope, bytes, sizeof client->envelope);

    setenv("UCX_TLS", "tcp", true);
    setenv("UCX_NET_DEVICES", "lo", true);
    ucp_context_h context;
    ucp_params_t features = {.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_AM};
    ucx_require(ucp_init(&features, NULL, &context), "start");
    ucx_require(ucp_worker_create(context, &(ucp_worker_params_t){}, &client->worker), "create a worker");
    ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                              .address = (void *)(bytes + sizeof client->envelope)};
    ucx_require(ucp_ep_create(client->worker, &params, &client->endpoint), "connect");
    free(bytes);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return whim_run(argc, argv, await_greeting);
    Client client = {.header = {.key = strtoull(argv[1], NULL, 10), .sender = 1},
                     .bulk = memset(memory_alloc(BULK), 0xff, BULK)};
    alarm(DEADLINE_SECONDS); /* UCX waits for ever on a job that has died */
    connect_client(&client, argv[2]);
    if (strcmp(argv[3], "everything") == 0)
        try_everything(&client);
    else
        call(&client, HANDLER_BATCH, (Blob){}, greeting_batch(&client), 0);
    complete(&client, ucp_ep_flush_nbx(client.endpoint, &(ucp_request_param_t){}));
    printf("sent\n");
    fflush(stdout);
    for (;;)
        pause();
}
