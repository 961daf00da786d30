#include "gpu/bundle.h"

#include "core/hooks.h"
#include "object/callback.h"
#include "object/send.h"

#include <stdlib.h>
#include <whimbrel/batch.h>

enum { BUNDLE_BYTES = 8192, LARGEST_BUNDLED = 128, FEWEST_ANSWERS = 32 };

/* Each is followed by its bytes. */
typedef struct {
    union {
        WhimCallback callback; /* of an answer */
        struct {
            WhimChare chare;
            const WhimMethod *method;
        };
    };
    uint32_t size;
    bool is_answer;
} Item;

/* In a message's buffer. */
typedef struct {
    size_t used;
    alignas(Item) char items[];
} Bundle;

/* This worker's requests, by the worker that they are for. NULL unless a message to send them is queued. */
static thread_local Bundle **requests;

static size_t room_for(size_t size)
{
    return sizeof(Item) + round_up(size, alignof(Item));
}

static void hand_out(void *context)
{
    const Bundle *bundle = context;
    for (size_t at = 0; at < bundle->used;) {
        const Item *item = (const Item *)(bundle->items + at);
        if (item->is_answer)
            whim_reply(item->callback, item->size ? item + 1 : nullptr, item->size);
        else
            whim_send_call(item->chare, item->method, &(WhimCall){.args = item + 1});
        at += room_for(item->size);
    }
}

static void send_bundle(Worker *worker, Bundle **bundles, int to)
{
    if (bundles[to])
        external_send(worker, to, hand_out, bundles[to], sizeof(Bundle) + bundles[to]->used);
    bundles[to] = nullptr;
}

static void send_and_free(Worker *worker, Bundle **bundles)
{
    for (int to = 0; to < layout.worker_count; to++)
        send_bundle(worker, bundles, to);
    free(bundles);
}

/* Leaves the caller to say who it is for. */
static Item *add_item(Worker *worker, Bundle **bundles, int to, const void *bytes, size_t size)
{
    if (bundles[to] && sizeof(Bundle) + bundles[to]->used + room_for(size) > BUNDLE_BYTES)
        send_bundle(worker, bundles, to);
    if (!bundles[to]) {
        bundles[to] = whim_buffer_alloc(BUNDLE_BYTES);
        bundles[to]->used = 0;
    }
    Item *item = (Item *)(bundles[to]->items + bundles[to]->used);
    bundles[to]->used += room_for(size);
    item->size = (uint32_t)size;
    if (bytes)
        memory_copy_small(item + 1, bytes, size);
    return item;
}

static Bundle **no_bundles(void)
{
    return memory_zeroed((size_t)layout.worker_count, sizeof(Bundle *));
}

/* The other worker of this process that has the chare, or -1. */
static int neighbour_with(Worker *worker, const WhimChare *chare)
{
    Place to = likely_place(worker, chare);
    return to.rank == layout.rank && to.worker != worker->index ? to.worker : -1;
}

void bundle_answers(const WhimCallback *callbacks, size_t count, const char *results, size_t size)
{
    Worker *worker = worker_sending("completing a batch");
    bool is_worth_it = layout.worker_count > 1 && count >= FEWEST_ANSWERS && size <= LARGEST_BUNDLED;
    Bundle **bundles = is_worth_it ? no_bundles() : nullptr;
    for (size_t i = 0; i < count; i++) {
        const char *result = results ? results + i * size : nullptr;
        int to = bundles && callbacks[i].kind == CALLBACK_CHARE ? neighbour_with(worker, &callbacks[i].target)
                                                                : -1;
        if (to < 0) {
            whim_reply(callbacks[i], result, size);
            continue;
        }
        Item *item = add_item(worker, bundles, to, result, size);
        item->is_answer = true;
        item->callback = callbacks[i];
    }
    if (bundles)
        send_and_free(worker, bundles);
}

static void send_requests(void *)
{
    Bundle **bundles = requests;
    requests = nullptr;
    send_and_free(this_worker, bundles);
}

void whim_send_bundled_call(WhimChare chare, const WhimMethod *method, const WhimCall *call)
{
    Worker *worker = worker_sending("whim_send_bundled");
    bool is_plain = !call->data && !call->buffer && !call->size && !call->priority;
    int to = is_plain && method->entry.size <= LARGEST_BUNDLED ? neighbour_with(worker, &chare) : -1;
    if (to < 0) {
        send_call(worker, &chare, method, call);
        return;
    }
    if (!requests) {
        requests = no_bundles();
        /* It waits behind the messages that are ready now, whose methods are likely to ask too. */
        external_send(worker, worker->index, send_requests, nullptr, 0);
    }
    Item *item = add_item(worker, requests, to, call->args, method->entry.size);
    item->is_answer = false;
    item->chare = chare;
    item->method = method;
}
