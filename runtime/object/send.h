#ifndef WHIM_OBJECT_SEND_H
#define WHIM_OBJECT_SEND_H

#include "core/worker.h"

/* Checks a call's options, and builds its message. Fills in the envelope's data size and priority. */
Message *call_to_message(Worker *worker, Envelope *envelope, const WhimCall *call);

static inline Envelope method_envelope(MessageKind kind, uint64_t collection, int64_t index,
                                       const WhimMethod *method)
{
    return (Envelope){.kind = kind,
                      .collection = collection,
                      .index = index,
                      .number = method->entry.number,
                      .args_size = (uint32_t)method->entry.size};
}

/* The same as call_to_message, but quicker where any data fits the message's body. */
static ALWAYS_INLINE Message *call_message(Worker *worker, Envelope envelope, const WhimCall *call)
{
    size_t offset = envelope_data_offset(&envelope), size = call->size;
    if (call->buffer || (size && (!call->data || size > SMALL_BODY || offset + size > SMALL_BODY))) {
        Envelope copy = envelope; /* only this one needs an address */
        return call_to_message(worker, &copy, call);
    }
    envelope.data_size = size;
    envelope.priority = call->priority;
    Message *message = message_begin(&worker->pool, &envelope, call->args, offset + size);
    if (size)
        memory_copy_small(message->body + offset, call->data, size);
    return message;
}

#endif
