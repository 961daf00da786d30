#include "gpu/landing.h"

#include "base/clock.h"
#include "base/table.h"
#include "core/worker.h"
#include "gpu/device.h"
#include "gpu/fault.h"
#include "gpu/parcel.h"
#include "gpu/stream.h"
#include "object/steward.h"

#include <stdlib.h>
#include <sys/param.h>

/* A process's landings lie outside its pool, so together they keep to this part of its budget. */
enum { BUDGET_PER_LANDINGS = 64, LANDING_GRAIN = 64 << 10, LARGEST_LANDING = 32 << 20 };

typedef struct {
    WhimDevice *device;
    enum { ACCESS_UNKNOWN, ACCESS_REFUSED, ACCESS_GRANTED } theirs; /* to this worker's landing */
    bool is_tried, is_stamped;
    char *mapped; /* their landing */
} Neighbour;

typedef struct Landings {
    WhimDevice *device;
    const GpuDriver *driver; /* outlasts the device */
    Table neighbours;        /* by worker number */
    bool is_tried;
    Landing own; /* followed by a place for each worker's stamp */
    uint64_t stamp;
    SharedHandle handle;
    struct Landings *next_closed;
} Landings;

static thread_local Landings *landings;
static Landings *closed; /* worker 0's thread closes them all */

static void forget_neighbour(void *entry)
{
    Neighbour *neighbour = entry;
    if (neighbour->mapped)
        device_check(neighbour->device, device_enter(neighbour->device)->unmap_shared(neighbour->mapped),
                     "unmapping another process's memory");
    free(neighbour);
}

/* Only worker 0's thread outlives a job. */
static void close_landings(void *context)
{
    Landings *closing = context;
    table_clear(&closing->neighbours, forget_neighbour);
    closing->driver = device_enter(closing->device);
    closing->next_closed = closed;
    closed = closing;
    landings = nullptr;
}

void landings_release(void)
{
    for (Landings *last; (last = closed); free(last)) {
        closed = last->next_closed;
        int status = last->own.memory ? last->driver->release_shared(last->own.memory) : 0;
        if (status != 0)
            whim_abort("cannot release shared GPU memory: %s", last->driver->describe(status));
    }
}

static void open_landings(void)
{
    if (landings)
        return;
    landings = memory_zeroed(1, sizeof *landings);
    landings->device = parcel_stream()->device;
    whim_at_shutdown(close_landings, landings);
}

static Neighbour *neighbour_numbered(int number)
{
    TableKey key = {.minor = (uint64_t)number};
    Neighbour *neighbour = table_find(&landings->neighbours, key);
    if (!neighbour) {
        neighbour = memory_alloc(sizeof *neighbour);
        *neighbour = (Neighbour){.device = landings->device};
        table_insert(&landings->neighbours, key, neighbour);
    }
    return neighbour;
}

static bool has_own_landing(void)
{
    if (!landings->is_tried) {
        size_t size =
            whim_device_budget(landings->device) / BUDGET_PER_LANDINGS / (size_t)layout.worker_count;
        size = MIN(size / LANDING_GRAIN * LANDING_GRAIN, LARGEST_LANDING);
        void *memory = nullptr;
        size_t whole = size + (size_t)job_worker_count() * sizeof landings->stamp;
        if (size > 0 && device_enter(landings->device)->allocate_shared(whole, &memory, &landings->handle))
            landings->own = (Landing){memory, size};
        landings->stamp = (uint64_t)clock_now();
    }
    landings->is_tried = true;
    return landings->own.memory;
}

/* With an IOMMU or some PCIe bridges, CUDA grants the mapping but the writes of another card are lost. So the
 * writer's card first writes a stamp, which the owner must find. */
typedef struct {
    int32_t owner, writer;
    LandingAnswer *answer; /* this and the next mean nothing to the writer */
    void *context;
    uint64_t stamp, stamp_offset;
    SharedHandle handle;
} Offer;

static bool write_stamp(char *mapped, const Offer *offer)
{
    WhimStream *stream = parcel_stream();
    void *on_card = mapped ? whim_device_try_alloc(stream, sizeof offer->stamp) : nullptr;
    if (!on_card)
        return false;
    whim_stream_copy(stream, on_card, &offer->stamp, sizeof offer->stamp);
    stream_copy_now(stream, mapped + offer->stamp_offset, on_card, sizeof offer->stamp);
    whim_device_free_private(stream, on_card);
    return true;
}

WHIM_METHOD(WhimSteward, whim_landing_answer, Offer)
{
    uint64_t found = 0;
    if (args->stamp != 0)
        stream_copy_now(parcel_stream(), &found, landings->own.memory + args->stamp_offset, sizeof found);
    neighbour_numbered(args->writer)->theirs = found == landings->stamp ? ACCESS_GRANTED : ACCESS_REFUSED;
    landing_offer(args->writer, args->answer, args->context);
}

/* An offer is repeated until its answer is back. A refusal has no stamp. */
WHIM_METHOD(WhimSteward, whim_landing_map, Offer)
{
    open_landings();
    Neighbour *owner = neighbour_numbered(args->owner);
    if (!owner->is_tried) {
        owner->is_tried = true;
        owner->mapped = device_enter(landings->device)->map_shared(&args->handle);
        owner->is_stamped = write_stamp(owner->mapped, args);
    }
    Offer answered = *args;
    answered.stamp = owner->is_stamped ? args->stamp : 0;
    whim_send(whim_at(stewards(), args->owner), whim_landing_answer, &answered);
}

void landing_offer(int writer, LandingAnswer *answer, void *context)
{
    open_landings();
    if (!device_may_share_with(place_numbered(writer).rank) || !has_own_landing()) {
        answer(nullptr, context);
        return;
    }
    const Neighbour *neighbour = neighbour_numbered(writer);
    if (neighbour->theirs != ACCESS_UNKNOWN) {
        answer(neighbour->theirs == ACCESS_GRANTED ? &landings->own : nullptr, context);
        return;
    }
    Offer offer = {.owner = place_number(worker_place(this_worker)),
                   .writer = writer,
                   .answer = answer,
                   .context = context,
                   .stamp = landings->stamp,
                   .stamp_offset = landings->own.size + (size_t)writer * sizeof landings->stamp,
                   .handle = landings->handle};
    whim_send(whim_at(stewards(), writer), whim_landing_map, &offer);
}

char *landing_of(int owner)
{
    return neighbour_numbered(owner)->mapped;
}
