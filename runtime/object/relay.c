/* A relay's index is minus the length of its list, which stands in front of the method's arguments. */
#include "object/relay.h"

#include "collective/reduction.h"
#include "object/home.h"

/* Larger ones would be copied twice more for little gain. */
enum { LARGEST_RELAYED_ARGS = 1024 };

Message *relay_copy_for(Worker *worker, const Shard *shard, Message *broadcast, int64_t index)
{
    Message *message = message_clone(&worker->pool, broadcast);
    message->envelope.kind = MESSAGE_INVOKE;
    message->envelope.collection = shard->collection.id;
    message->envelope.index = index;
    return message;
}

static void send_list(const Relay *relay, RelayList *list)
{
    unsigned char args[sizeof list->indices + LARGEST_RELAYED_ARGS];
    Envelope envelope = relay->broadcast->envelope;
    size_t list_size = (size_t)list->count * sizeof *list->indices;
    memcpy(args, list->indices, list_size);
    memcpy(args + list_size, message_args(relay->broadcast), envelope.args_size);
    envelope.kind = MESSAGE_FORWARDED;
    envelope.collection = relay->shard->collection.id;
    envelope.index = -list->count;
    envelope.args_size += (uint32_t)list_size;
    worker_send(relay->worker, place_numbered(list->host),
                message_with_data_of(&relay->worker->pool, relay->broadcast, &envelope, args));
    list->count = 0;
}

void relay_begin(Relay *relay, Worker *worker, Shard *shard, Message *broadcast)
{
    relay->worker = worker;
    relay->shard = shard;
    relay->broadcast = broadcast;
    relay->in_use = 0;
}

/* The most urgent calls go singly, because moves count them. */
void relay_add(Relay *relay, Route *route)
{
    const Envelope *envelope = &relay->broadcast->envelope;
    if (!route_is_open(route) || envelope->priority == MOST_URGENT ||
        envelope->args_size > LARGEST_RELAYED_ARGS) {
        home_forward(relay->worker, route,
                     relay_copy_for(relay->worker, relay->shard, relay->broadcast, route->index));
        return;
    }
    int number = route->host % RELAY_LISTS;
    RelayList *list = &relay->lists[number];
    if (!(relay->in_use >> number & 1))
        list->count = 0;
    else if (list->host != route->host || list->count == LONGEST_RELAY_LIST)
        send_list(relay, list);
    relay->in_use |= UINT32_C(1) << number;
    list->host = route->host;
    list->indices[list->count++] = route->index;
}

void relay_end(Relay *relay)
{
    for (uint32_t left = relay->in_use; left; left &= left - 1)
        send_list(relay, &relay->lists[__builtin_ctz(left)]);
}

void relay_handle(Worker *worker, Shard *shard, Message *message)
{
    const int64_t *indices = message_args(message);
    int64_t count = -message->envelope.index;
    Envelope envelope = message->envelope;
    envelope.kind = MESSAGE_BROADCAST;
    envelope.index = shard->collection.size;
    envelope.args_size -= (uint32_t)((size_t)count * sizeof *indices);
    Message *call = message_with_data_of(&worker->pool, message, &envelope, indices + count);
    call->shared = true;
    reductions_begin_bundle();
    for (int64_t i = 0; i < count; i++) {
        Resident *resident = resident_find(shard, indices[i]);
        if (resident)
            resident_invoke(worker, shard, resident, call);
        else
            migration_send_back(worker, shard, relay_copy_for(worker, shard, call, indices[i]));
    }
    reductions_end_bundle(worker);
    message_free(&worker->pool, call);
    message_free(&worker->pool, message);
}
