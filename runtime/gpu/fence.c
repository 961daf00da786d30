#include "gpu/fence.h"

#include "base/memory.h"
#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/stream.h"

#include <stdlib.h>

struct Fence {
    void *event;
    const void *native; /* only for comparing: the stream may be gone */
    size_t holders;
    bool is_passed; /* as far as we know */
    Fence *next_spare;
};

void fences_init(Fences *fences)
{
    *fences = (Fences){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void fences_destroy(WhimDevice *device)
{
    Fences *fences = &device->fences;
    for (Fence *fence; (fence = fences->spare);) {
        fences->spare = fence->next_spare;
        device_check(device, device->driver->event_destroy(fence->event), "destroying an event");
        free(fence);
    }
    pthread_mutex_destroy(&fences->lock);
}

/* The clock may be relaxed: whatever takes a block's address to another thread takes its time there too. */
uint64_t fences_tick(Fences *fences)
{
    return 1 + atomic_fetch_add_explicit(&fences->clock, 1, memory_order_relaxed);
}

static void let_go(Fences *fences, Fence *fence)
{
    if (!fence || --fence->holders > 0)
        return;
    fence->next_spare = fences->spare;
    fences->spare = fence;
}

void activity_begin(WhimStream *stream)
{
    Fences *fences = &stream->device->fences;
    stream->activity = (StreamActivity){.native = stream->native, .is_past_fence = true};
    pthread_mutex_lock(&fences->lock);
    LIST_INSERT_HEAD(&fences->streams, &stream->activity, link);
    pthread_mutex_unlock(&fences->lock);
}

void activity_end(WhimStream *stream)
{
    Fences *fences = &stream->device->fences;
    pthread_mutex_lock(&fences->lock);
    LIST_REMOVE(&stream->activity, link);
    let_go(fences, stream->activity.fence);
    pthread_mutex_unlock(&fences->lock);
}

void activity_note(WhimStream *stream)
{
    uint64_t now = atomic_load_explicit(&stream->device->fences.clock, memory_order_relaxed);
    atomic_store_explicit(&stream->activity.latest, now, memory_order_relaxed);
    atomic_store_explicit(&stream->activity.is_past_fence, true, memory_order_release);
}

static void record_fence(WhimDevice *device, StreamActivity *activity)
{
    Fences *fences = &device->fences;
    let_go(fences, activity->fence);
    Fence *fence = fences->spare;
    if (fence) {
        fences->spare = fence->next_spare;
    } else {
        fence = memory_alloc(sizeof *fence);
        device_check(device, device->driver->event_create(&fence->event), "creating an event");
    }
    *fence = (Fence){.event = fence->event, .native = activity->native, .holders = 1};
    device_check(device, device->driver->event_record(fence->event, activity->native), "freeing a block");
    activity->fence = fence;
}

static void drop(FenceSet *set, Fences *fences, size_t place)
{
    let_go(fences, set->fences[place]);
    set->fences[place] = set->fences[--set->count];
}

/* The first `inherited` of the set are from earlier frees, and a stream's later fence replaces its own. */
static void add_end_of(FenceSet *set, size_t inherited, WhimDevice *device, StreamActivity *activity,
                       bool afresh)
{
    if (atomic_exchange_explicit(&activity->is_past_fence, false, memory_order_acquire) || afresh)
        record_fence(device, activity);
    Fence *fence = activity->fence;
    if (fence->is_passed)
        return;
    fence->holders++;
    for (size_t place = 0; place < inherited; place++)
        if (set->fences[place]->native == fence->native) {
            let_go(&device->fences, set->fences[place]);
            set->fences[place] = fence;
            return;
        }
    set->fences = memory_reserve(set->fences, &set->capacity, set->count + 1, sizeof(Fence *));
    set->fences[set->count++] = fence;
}

void fence_set_add(FenceSet *set, WhimStream *stream, uint64_t since)
{
    WhimDevice *device = stream->device;
    pthread_mutex_lock(&device->fences.lock);
    size_t inherited = set->count;
    add_end_of(set, inherited, device, &stream->activity, true);
    StreamActivity *first = since == UINT64_MAX ? nullptr : LIST_FIRST(&device->fences.streams);
    for (StreamActivity *other = first; other; other = LIST_NEXT(other, link)) {
        bool unreported = atomic_load_explicit(&other->may_be_queuing, memory_order_acquire);
        if (other != &stream->activity &&
            (unreported || atomic_load_explicit(&other->latest, memory_order_relaxed) >= since))
            add_end_of(set, inherited, device, other, unreported);
    }
    pthread_mutex_unlock(&device->fences.lock);
}

static bool is_passed(WhimDevice *device, Fence *fence)
{
    int status = fence->is_passed ? 0 : device->driver->event_query(fence->event);
    if (status == device->driver->not_ready)
        return false;
    device_check(device, status, "checking a freed block");
    return fence->is_passed = true;
}

bool fence_set_is_passed(FenceSet *set, WhimDevice *device, const void *except)
{
    bool passed = true;
    pthread_mutex_lock(&device->fences.lock);
    for (size_t place = set->count; passed && place-- > 0;) {
        if (set->fences[place]->native == except)
            continue;
        passed = is_passed(device, set->fences[place]);
        if (passed)
            drop(set, &device->fences, place);
    }
    pthread_mutex_unlock(&device->fences.lock);
    return passed;
}

/* A fence's event and stream stay as they are while it has a holder, so the next two read them unlocked. */
void fence_set_hold_back(FenceSet *set, WhimStream *stream)
{
    WhimDevice *device = stream->device;
    for (size_t place = 0; place < set->count; place++)
        if (set->fences[place]->native != stream->native)
            device_check(device, device->driver->stream_wait_event(stream->native, set->fences[place]->event),
                         "reusing a block");
}

void fence_set_clear(FenceSet *set, WhimDevice *device)
{
    for (size_t place = 0; place < set->count; place++)
        device_check(device, device->driver->event_synchronize(set->fences[place]->event),
                     "waiting for a freed block");
    pthread_mutex_lock(&device->fences.lock);
    while (set->count > 0)
        drop(set, &device->fences, 0);
    pthread_mutex_unlock(&device->fences.lock);
    free(set->fences);
    *set = (FenceSet){};
}
