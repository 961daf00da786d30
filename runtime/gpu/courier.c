#include "gpu/courier.h"

#include "core/worker.h"
#include "gpu/completion.h"
#include "net/piece.h"
#include "object/steward.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    Parcel *parcel;
    size_t offset, size;
    Piece *landing;
    int64_t asker; /* a worker's number */
} Request;

/* Something that waits for slots: a whole parcel on the way in, or one request on the way out. */
typedef struct Errand {
    STAILQ_ENTRY(Errand) link;
    Request request;
    ParcelAddress from;
    char *block;
    size_t asked, landed;
    void (*arrived)(Parcel *copy, void *context);
    void *context;
} Errand;

typedef struct Slot {
    Piece piece; /* first, so that either is the other's address */
    void (*after_transfer)(void *slot);
    Errand *errand;
    size_t offset;
    void *pinned; /* from its first use on */
    struct Slot *next_free;
} Slot;

typedef struct {
    STAILQ_HEAD(, Errand) waiting;
    Slot *free;
    Slot slots[SLOTS_EACH_WAY];
} Lane;

typedef struct {
    Lane in, out;
    bool is_direct;
} Courier;

static thread_local Courier *courier;

/* Only worker 0's thread outlives a job. The pool frees the pinned blocks. */
static void dismiss_courier(void *context)
{
    free(context);
    courier = nullptr;
}

static void give_slot(Lane *lane, Slot *slot)
{
    slot->next_free = lane->free;
    lane->free = slot;
}

static void open_lane(Lane *lane)
{
    STAILQ_INIT(&lane->waiting);
    for (int i = 0; i < SLOTS_EACH_WAY; i++)
        give_slot(lane, &lane->slots[i]);
}

static void hire_courier(void)
{
    if (courier)
        return;
    courier = memory_zeroed(1, sizeof *courier);
    open_lane(&courier->in);
    open_lane(&courier->out);
    courier->is_direct = port_reaches_device_memory(this_worker->port);
    whim_at_shutdown(dismiss_courier, courier);
}

static void queue_errand(Lane *lane, const Errand *errand)
{
    Errand *queued = memory_alloc(sizeof *queued);
    *queued = *errand;
    STAILQ_INSERT_TAIL(&lane->waiting, queued, link);
}

static void end_transfer(Piece *piece)
{
    whim_external_post(this_worker->index, ((Slot *)piece)->after_transfer, piece);
}

/* A transfer counts as work until `after` has run, between methods. */
static void begin_transfer(Slot *slot, void (*after)(void *slot))
{
    whim_external_hold();
    slot->after_transfer = after;
}

/* For the first errand that waits. */
static Slot *take_slot(Lane *lane, char *block, size_t offset, size_t size)
{
    Slot *slot = lane->free;
    lane->free = slot->next_free;
    if (!courier->is_direct && !slot->pinned)
        slot->pinned = whim_pinned_alloc(parcel_stream(), LARGEST_PIECE);
    slot->errand = STAILQ_FIRST(&lane->waiting);
    slot->offset = offset;
    slot->piece = (Piece){.bytes = courier->is_direct ? block + offset : slot->pinned,
                          .size = size,
                          .port = this_worker->port,
                          .done = end_transfer};
    return slot;
}

/* The way out. */

static void serve_requests(void);

static void finish_request(void *context)
{
    Slot *slot = context;
    Parcel *parcel = slot->errand->request.parcel;
    parcel->unsent -= slot->piece.size;
    if (parcel->unsent == 0)
        whim_buffer_free(parcel);
    free(slot->errand);
    give_slot(&courier->out, slot);
    serve_requests();
}

static void send_piece(void *context)
{
    Slot *slot = context;
    const Request *request = &slot->errand->request;
    begin_transfer(slot, finish_request);
    piece_send(&slot->piece, (int)request->asker, request->landing);
}

static void serve_requests(void)
{
    Lane *lane = &courier->out;
    WhimStream *stream = parcel_stream();
    while (lane->free && !STAILQ_EMPTY(&lane->waiting)) {
        const Request *request = &STAILQ_FIRST(&lane->waiting)->request;
        Slot *slot = take_slot(lane, request->parcel->block, request->offset, request->size);
        STAILQ_REMOVE_HEAD(&lane->waiting, link);
        parcel_await(request->parcel, stream);
        if (!courier->is_direct)
            whim_stream_copy(stream, slot->pinned, request->parcel->block + request->offset, request->size);
        stream_then(stream, send_piece, slot);
    }
}

WHIM_METHOD(WhimSteward, whim_payload_serve, Request)
{
    hire_courier();
    queue_errand(&courier->out, &(Errand){.request = *args});
    serve_requests();
}

/* The way in. */

static void ask_for_pieces(void);

static void free_incoming_slot(void *slot)
{
    give_slot(&courier->in, slot);
    ask_for_pieces();
}

static void accept_piece(void *context)
{
    Slot *slot = context;
    Errand *errand = slot->errand;
    WhimStream *stream = parcel_stream();
    if (!courier->is_direct) {
        whim_stream_copy(stream, errand->block + slot->offset, slot->pinned, slot->piece.size);
        stream_then(stream, free_incoming_slot, slot);
    }
    errand->landed += slot->piece.size;
    if (errand->landed == errand->from.size) {
        errand->arrived(parcel_create(stream, errand->block, errand->from.size), errand->context);
        free(errand);
    }
    if (courier->is_direct)
        free_incoming_slot(slot);
}

static void ask_for_piece(void *context)
{
    Slot *slot = context;
    const ParcelAddress *from = &slot->errand->from;
    begin_transfer(slot, accept_piece);
    Request request = {from->parcel, slot->offset, slot->piece.size, &slot->piece,
                       place_number(worker_place(this_worker))};
    whim_send(whim_at(stewards(), from->keeper), whim_payload_serve, &request, .priority = from->priority);
}

static void ask_for_pieces(void)
{
    Lane *lane = &courier->in;
    WhimStream *stream = parcel_stream();
    while (lane->free && !STAILQ_EMPTY(&lane->waiting)) {
        Errand *errand = STAILQ_FIRST(&lane->waiting);
        if (!errand->block)
            errand->block = whim_device_alloc(stream, errand->from.size);
        size_t size = MIN(errand->from.size - errand->asked, LARGEST_PIECE);
        Slot *slot = take_slot(lane, errand->block, errand->asked, size);
        errand->asked += size;
        if (errand->asked == errand->from.size)
            STAILQ_REMOVE_HEAD(&lane->waiting, link);
        /* A new block is ready only in stream order, which UCX knows nothing of. */
        if (courier->is_direct)
            stream_then(stream, ask_for_piece, slot);
        else
            ask_for_piece(slot);
    }
}

void courier_fetch(const ParcelAddress *address, void (*arrived)(Parcel *copy, void *context), void *context)
{
    hire_courier();
    queue_errand(&courier->in, &(Errand){.from = *address, .arrived = arrived, .context = context});
    ask_for_pieces();
}
