#ifndef WHIM_OBJECT_SEND_H
#define WHIM_OBJECT_SEND_H

#include "core/worker.h"
#include "object/migration.h"
#include "spawn/spawned.h"

/* Checks a call's options, and builds its message. Fills in the envelope's data size and priority. */
Message *call_to_message(Worker *worker, Envelope *envelope, const WhimCall *call);
/* The message that `args` came in. Ends the job, naming `call`, unless its method is running. */
Message *running_message(const void *args, const char *call);

static inline Envelope method_envelope(MessageKind kind, uint64_t collection, int64_t index,
                                       const WhimMethod *method)
{
    return (Envelope){.kind = kind,
                      .collection = collection,
                      .index = index,
                      .number = method->entry.number,
                      .args_size = (uint32_t)method->entry.size};
}

static inline Envelope invocation_envelope(uint64_t id, int64_t index, const WhimMethod *method)
{
    return method_envelope(spawned_is(id) ? MESSAGE_INVOKE_SPAWNED : MESSAGE_INVOKE, id, index, method);
}

/* The functions below pass no struct out of line, so that the compiler keeps them all in registers. A struct
 * that is written by fields and then copied whole stalls the processor for as long as the rest of a send. */

/* A message with the call's arguments and data, and no address yet. */
Message *call_to_blank_message(Worker *worker, const WhimMethod *method, const WhimCall *call);
void send_to_other_process(Worker *worker, Place to, uint64_t id, int64_t index, const WhimMethod *method,
                           const WhimCall *call);

/* The same as call_to_message, but quicker where any data fits the message's body. */
static ALWAYS_INLINE Message *call_message(Worker *worker, Envelope envelope, const WhimMethod *method,
                                           const WhimCall *call)
{
    size_t offset = envelope_data_offset(&envelope), size = call->size;
    envelope.data_size = size;
    envelope.priority = call->priority;
    if (call->buffer || (size && (!call->data || size > SMALL_BODY || offset + size > SMALL_BODY))) {
        Message *message = call_to_blank_message(worker, method, call);
        message->envelope = envelope;
        return message;
    }
    Message *message = message_begin(&worker->pool, &envelope, call->args, offset + size);
    if (size)
        memory_copy_small(message->body + offset, call->data, size);
    return message;
}

static ALWAYS_INLINE Place likely_place(Worker *worker, const WhimChare *chare)
{
    uint64_t id = chare->collection.id;
    Place place = spawned_is(id) ? spawned_place(id) : placement_find(*chare);
    if (placement_is_movable(id))
        place = migration_best_guess(worker, *chare, place);
    return place;
}

static ALWAYS_INLINE void send_call(Worker *worker, const WhimChare *chare, const WhimMethod *method,
                                    const WhimCall *call)
{
    uint64_t id = chare->collection.id;
    Place to = likely_place(worker, chare);
    if (to.rank == layout.rank)
        worker_send(worker, to,
                    call_message(worker, invocation_envelope(id, chare->index, method), method, call));
    else
        send_to_other_process(worker, to, id, chare->index, method, call);
}

#endif
