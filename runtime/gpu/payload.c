/* A message with device data travels as a ticket, which follows its chare like any other message. If the
 * chare turns out to be in another process than the parcel, that process fetches the parcel and sends the
 * ticket again. */
#include "gpu/completion.h"
#include "gpu/courier.h"
#include "gpu/device.h"
#include "gpu/stream.h"
#include "object/resident.h"
#include "object/send.h"
#include "object/shard.h"

#include <stdlib.h>
#include <whimbrel/payload.h>

/* The arguments of the program's method are its data. */
typedef struct {
    ParcelAddress address;
    uint64_t method;
} Ticket;

/* A ticket that waits to be sent. */
typedef struct {
    WhimChare chare;
    Ticket ticket;
    size_t args_size;
    char args[];
} Delivery;

WHIM_DECLARE_METHOD(WhimAnyChare, whim_payload_arrive, Ticket);

static Delivery *prepare_delivery(WhimChare chare, const Ticket *ticket, const void *args, size_t args_size)
{
    Delivery *delivery = memory_alloc(sizeof *delivery + args_size);
    *delivery = (Delivery){chare, *ticket, args_size};
    memcpy(delivery->args, args, args_size);
    return delivery;
}

static void dispatch_ticket(void *context)
{
    Delivery *delivery = context;
    whim_send(delivery->chare, whim_payload_arrive, &delivery->ticket, .data = delivery->args,
              .size = delivery->args_size, .priority = delivery->ticket.address.priority);
    free(delivery);
}

/* A sender that rounds its blocks up, so that its pool can reuse them, spares the receiver's pool too. */
static ParcelAddress address_here(Parcel *parcel, int32_t priority)
{
    size_t size = parcel->proxy.size;
    size_t room = block_pool_size_of(parcel->device->pools[MEMORY_DEVICE], parcel->block);
    return (ParcelAddress){parcel, size, room / 2 <= size ? room : size,
                           place_number(worker_place(this_worker)), priority};
}

static const WhimMethod *method_on(const Ticket *ticket)
{
    return registry_find(WHIM_TABLE_METHODS, (uint32_t)ticket->method);
}

static void dispatch_with_copy(void *copy, void *context)
{
    Delivery *delivery = context;
    ParcelAddress *address = &delivery->ticket.address;
    if (buffer_is_proxy(copy)) {
        *address = address_here(copy, address->priority);
        dispatch_ticket(delivery);
        return;
    }
    WhimCall call = {
        .args = delivery->args, .buffer = copy, .size = address->size, .priority = address->priority};
    whim_send_call(delivery->chare, method_on(&delivery->ticket), &call);
    free(delivery);
}

static void call_with_parcel(void *self, const Ticket *ticket)
{
    Worker *worker = this_worker;
    WhimChare chare = whim_self(self);
    const WhimMethod *method = method_on(ticket);
    Shard owner = {.type = spawned_is(chare.collection.id) ? spawned_type(worker, chare)
                                                           : shard_of(member_of(self))->type};
    Envelope envelope = invocation_envelope(chare.collection.id, chare.index, method);
    Message *outer = worker->running;
    Message *message = message_adopt(&worker->pool, &envelope, whim_data(ticket), ticket->address.parcel);
    if (placement_is_movable(chare.collection.id)) /* whose load must count the method */
        resident_invoke(worker, shard_of(member_of(self)), resident_of(self), message);
    else
        shard_invoke(worker, &owner, self, message);
    worker->running = outer;
    message_free(&worker->pool, message);
}

WHIM_METHOD(WhimAnyChare, whim_payload_arrive, Ticket)
{
    if (place_numbered(args->address.keeper).rank == layout.rank)
        call_with_parcel(self, args);
    else
        courier_fetch(&args->address, dispatch_with_copy,
                      prepare_delivery(whim_self(self), args, whim_data(args), whim_data_size(args)));
}

static void *block_to_send(WhimStream *stream, const WhimCall *call)
{
    if (call->buffer && call->data)
        whim_abort("a message has both .data and .buffer");
    if (call->buffer) {
        size_t room = block_pool_size_of(stream->device->pools[MEMORY_DEVICE], call->buffer);
        if (room == 0)
            whim_abort("the .buffer of whim_send_device must be a block from whim_device_alloc");
        if (call->size > room)
            whim_abort("a message of %zu bytes has a device block of only %zu", call->size, room);
        return call->buffer;
    }
    if (call->size && !call->data)
        whim_abort("a message has a size of %zu bytes but no data", call->size);
    void *block = whim_device_alloc(stream, call->size);
    whim_stream_copy(stream, block, call->data, call->size);
    return block;
}

void whim_send_device_call(WhimStream *stream, WhimChare chare, const WhimMethod *method,
                           const WhimCall *call)
{
    Worker *worker = worker_sending("whim_send_device");
    void *block = block_to_send(stream, call);
    if (call->size == 0) {
        whim_device_free(stream, block);
        whim_send_call(chare, method, &(WhimCall){.args = call->args, .priority = call->priority});
        return;
    }
    Ticket ticket = {address_here(parcel_create(stream, block, call->size), call->priority),
                     method->entry.number};
    Delivery *delivery = prepare_delivery(chare, &ticket, call->args, method->entry.size);
    /* A fetch that began too early would hold slots, and hold up the parcels that are ready. */
    if (likely_place(worker, &chare).rank == layout.rank)
        dispatch_ticket(delivery);
    else
        stream_then(stream, dispatch_ticket, delivery);
}

static void *upload(Message *message, WhimStream *stream, size_t size)
{
    if (size == 0)
        return nullptr;
    void *block = whim_device_alloc(stream, size);
    void *on_host = message_take_data(message);
    whim_stream_copy(stream, block, on_host, size);
    stream_then(stream, whim_buffer_free, on_host);
    return block;
}

bool whim_has_device_data(const void *args)
{
    return message_proxy(running_message(args, "whim_has_device_data"));
}

void *whim_take_device_data(const void *args, WhimStream *stream, size_t *size)
{
    worker_sending("whim_take_device_data");
    Message *message = running_message(args, "whim_take_device_data");
    Parcel *parcel = (Parcel *)message_proxy(message);
    if (size)
        *size = message_full_size(message);
    if (!parcel)
        return upload(message, stream, message->envelope.data_size);
    if (!parcel->block)
        whim_abort("the device data of %s was taken twice", method_of(message)->entry.name);
    return parcel_take_block(parcel, stream);
}
