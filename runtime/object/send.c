/* Both ends of a method call: building its message, and reading the data in the method. */
#include "object/send.h"

#include "base/buffer.h"
#include "collective/broadcast.h"
#include "core/flow.h"
#include "inbox/inbox.h"

static ALWAYS_INLINE void apply_options(Envelope *envelope, const WhimCall *call)
{
    envelope->data_size = call->size;
    envelope->priority = call->priority;
    if (!call->buffer) {
        if (call->size && !call->data)
            whim_abort("a message has a size of %zu bytes but no data", call->size);
        return;
    }
    if (call->data)
        whim_abort("a message has both .data and .buffer");
    if (call->size > buffer_capacity(call->buffer))
        whim_abort("a message of %zu bytes has a buffer of only %zu", call->size,
                   buffer_capacity(call->buffer));
}

Message *call_to_message(Worker *worker, Envelope *envelope, const WhimCall *call)
{
    apply_options(envelope, call);
    return call->buffer ? message_adopt(&worker->pool, envelope, call->args, call->buffer)
                        : message_create(&worker->pool, envelope, call->args, call->data);
}

Message *call_to_blank_message(Worker *worker, const WhimMethod *method, const WhimCall *call)
{
    return call_to_message(worker, &(Envelope){.args_size = (uint32_t)method->entry.size}, call);
}

/* Unless it is measured, a call goes straight into its packet. */
void send_to_other_process(Worker *worker, Place to, uint64_t id, int64_t index, const WhimMethod *method,
                           const WhimCall *call)
{
    Envelope envelope = invocation_envelope(id, index, method);
    if (worker->profile) {
        worker_send(worker, to, call_to_message(worker, &envelope, call));
        return;
    }
    apply_options(&envelope, call);
    count_one(&worker->begun);
    worker->has_sent = true;
    if (port_send_work(worker->port, place_number(to), &envelope, call->args, call->data, call->buffer) >
        USUAL_ALLOWANCE)
        flow_wait_for_room(worker, to, call->priority, call->size);
}

void whim_send_call(WhimChare chare, const WhimMethod *method, const WhimCall *call)
{
    send_call(worker_sending("whim_send"), &chare, method, call);
}

void whim_broadcast_call(WhimCollection collection, const WhimMethod *method, const WhimCall *call)
{
    Worker *worker = worker_sending("whim_broadcast");
    Envelope envelope = method_envelope(MESSAGE_BROADCAST, collection.id, collection.size, method);
    broadcast_start(worker, call_to_message(worker, &envelope, call));
}

static ALWAYS_INLINE Message *message_of(const void *args, const char *call)
{
    const Worker *worker = worker_calling(call);
    Message *message = message_holding(args);
    /* A helper in a parallel loop reads the message of another worker's method. */
    if (message != worker->running && worker->activity != IN_LOOP_BODY && !inbox_is_joining(message))
        whim_abort("%s needs the `args` pointer of the running method", call);
    return message;
}

Message *running_message(const void *args, const char *call)
{
    return message_of(args, call);
}

static ALWAYS_INLINE Message *message_on_host(const void *args, const char *call)
{
    Message *message = message_of(args, call);
    if (message_proxy(message))
        whim_abort("%s cannot reach device data: use whim_take_device_data", call);
    return message;
}

const void *whim_data(const void *args)
{
    return message_data(message_on_host(args, "whim_data"));
}

size_t whim_data_size(const void *args)
{
    return message_on_host(args, "whim_data_size")->envelope.data_size;
}

void *whim_take_data(const void *args)
{
    worker_sending("whim_take_data");
    return message_take_data(message_on_host(args, "whim_take_data"));
}
