#include "object/callback.h"

#include "base/registry.h"
#include "object/placement.h"
#include "object/send.h"

#include <inttypes.h>

WhimCallback whim_callback_all_create(WhimCollection collection, const WhimMethod *method, int64_t tag)
{
    WhimCallback callback = whim_callback_create(whim_at(collection, 0), method, tag);
    callback.kind = CALLBACK_COLLECTION;
    return callback;
}

int callback_nearest_worker(WhimCallback callback)
{
    if (callback.kind != CALLBACK_CHARE)
        return 0;
    Place place = placement_find(callback.target);
    if (placement_is_movable(callback.target.collection.id))
        place = migration_best_guess(worker_calling("a notification"), callback.target, place);
    return place.rank == layout.rank ? place.worker : 0;
}

/* After a renaming, a method may have two labels. */
static bool name_one_method(uint32_t left, uint32_t right)
{
    return left == right ||
           registry_labelled(WHIM_TABLE_METHODS, left) == registry_labelled(WHIM_TABLE_METHODS, right);
}

bool callbacks_equal(const WhimCallback *left, const WhimCallback *right)
{
    return left->kind == right->kind && name_one_method(left->method, right->method) &&
           left->tag == right->tag && left->target.collection.id == right->target.collection.id &&
           left->target.index == right->target.index;
}

void callback_describe(char *name, size_t size, WhimCallback callback)
{
    if (callback.kind == CALLBACK_FUTURE) {
        snprintf(name, size, "future %" PRId64, callback.tag);
    } else if (callback.kind == CALLBACK_CHARE || callback.kind == CALLBACK_COLLECTION) {
        snprintf(name, size, "%s with tag %" PRId64, registry_label_name(WHIM_TABLE_METHODS, callback.method),
                 callback.tag);
    } else {
        snprintf(name, size, "nobody");
    }
}

/* A checkpoint's callbacks lie among the program's bytes, so a restart cannot check them beforehand. */
static const WhimMethod *method_called_by(const WhimCallback *callback)
{
    const WhimMethod *method = registry_labelled(WHIM_TABLE_METHODS, callback->method);
    if (!method || method->entry.size != sizeof(WhimReply))
        whim_abort("a callback from the checkpoint needs a method %s that takes WhimReply; WHIM_RENAMED "
                   "gives a new name",
                   registry_label_name(WHIM_TABLE_METHODS, callback->method));
    return method;
}

static void deliver(const WhimCallback *callback, const void *data, void *buffer, size_t size)
{
    Worker *worker = worker_sending("whim_reply");
    WhimCall call = {.args = &(WhimReply){callback->tag}, .data = data, .buffer = buffer, .size = size};
    switch (callback->kind) {
    case CALLBACK_DISCARD:
        whim_buffer_free(buffer);
        break;
    case CALLBACK_CHARE:
        send_call(worker, &callback->target, method_called_by(callback), &call);
        break;
    case CALLBACK_COLLECTION:
        whim_broadcast_call(callback->target.collection, method_called_by(callback), &call);
        break;
    case CALLBACK_FUTURE: {
        Envelope envelope = {.kind = MESSAGE_FULFIL, .index = callback->tag};
        worker_send(worker, DRIVER_PLACE, call_to_message(worker, &envelope, &call));
        break;
    }
    default:
        whim_abort("a callback is not initialised");
    }
}

void whim_reply(WhimCallback callback, const void *data, size_t size)
{
    deliver(&callback, data, NULL, size);
}

void whim_reply_buffer(WhimCallback callback, void *buffer, size_t size)
{
    deliver(&callback, NULL, buffer, size);
}
