/* A message between threads costs its sender several times as much as a local one, and a batcher's worker is
 * the one that all wait for. So another worker gets its chares' answers in one parcel, and hands them out. */
#include "gpu/answers.h"

#include "core/external.h"
#include "object/callback.h"
#include "object/send.h"

#include <stdlib.h>

enum { FEWEST_TO_PARCEL = 32, LARGEST_TO_PARCEL = 128 };

typedef struct {
    size_t count, capacity, result_size;
    char *items; /* each a callback and then its result */
} Parcel;

static void open_parcel(void *context)
{
    Parcel *parcel = context;
    for (size_t i = 0; i < parcel->count; i++) {
        const char *item = parcel->items + i * (sizeof(WhimCallback) + parcel->result_size);
        WhimCallback callback;
        memcpy(&callback, item, sizeof callback);
        whim_reply(callback, parcel->result_size ? item + sizeof callback : nullptr, parcel->result_size);
    }
    free(parcel->items);
    free(parcel);
}

static void add_to_parcel(Parcel *parcel, const WhimCallback *callback, const char *result, size_t size)
{
    size_t item_size = sizeof *callback + size;
    if (parcel->count == parcel->capacity)
        parcel->items = memory_reserve(parcel->items, &parcel->capacity, parcel->count + 1, item_size);
    char *item = parcel->items + parcel->count++ * item_size;
    memcpy(item, callback, sizeof *callback);
    if (result)
        memory_copy_small(item + sizeof *callback, result, size);
}

static void post_parcels(Parcel *parcels, size_t result_size)
{
    for (int worker = 0; worker < layout.worker_count; worker++) {
        if (parcels[worker].count == 0)
            continue;
        Parcel *parcel = memory_alloc(sizeof *parcel);
        *parcel = parcels[worker];
        parcel->result_size = result_size;
        whim_external_hold();
        whim_external_post(worker, open_parcel, parcel);
    }
    free(parcels);
}

void answers_send(const WhimCallback *callbacks, size_t count, const char *results, size_t size)
{
    Worker *worker = worker_sending("completing a batch");
    bool is_worth_it = layout.worker_count > 1 && count >= FEWEST_TO_PARCEL && size <= LARGEST_TO_PARCEL;
    Parcel *parcels = is_worth_it ? memory_zeroed((size_t)layout.worker_count, sizeof *parcels) : nullptr;
    for (size_t i = 0; i < count; i++) {
        const char *result = results ? results + i * size : nullptr;
        bool may_parcel = parcels && callbacks[i].kind == CALLBACK_CHARE;
        Place to = may_parcel ? likely_place(worker, &callbacks[i].target) : worker_place(worker);
        if (may_parcel && to.rank == layout.rank && to.worker != worker->index)
            add_to_parcel(&parcels[to.worker], &callbacks[i], result, size);
        else
            whim_reply(callbacks[i], result, size);
    }
    if (parcels)
        post_parcels(parcels, size);
}
