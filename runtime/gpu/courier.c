#include "gpu/courier.h"

#include "core/worker.h"
#include "gpu/completion.h"
#include "gpu/landing.h"
#include "net/piece.h"
#include "object/steward.h"

#include <stdlib.h>
#include <sys/param.h>

/* Less is as quick through the host, and a job that sends no more needs no landings. */
enum { LEAST_LANDED = 256 << 10 };

typedef struct {
    Parcel *parcel;
    size_t offset, size;
    Piece *expected;
    size_t landing_offset;
    int32_t asker; /* a worker's number */
    int32_t priority;
} Request;

/* Something that waits for slots: a whole parcel on the way in, or one request on the way out. */
typedef struct Errand {
    STAILQ_ENTRY(Errand) link;
    Request request;
    ParcelAddress from;
    char *block;
    bool is_on_host;
    size_t asked, landed;
    Arrival *arrived;
    void *context;
} Errand;

typedef struct Slot {
    Piece piece; /* first, so that either is the other's address */
    void (*after_transfer)(void *slot);
    struct Lane *lane;
    Errand *errand;
    size_t offset;
    char *stage; /* from its first use on */
    struct Slot *next_free;
} Slot;

typedef struct Lane {
    enum { WAY_PINNED, WAY_DIRECT, WAY_LANDING } way;
    const Landing *landing;
    STAILQ_HEAD(, Errand) waiting;
    Slot *free;
    Slot slots[SLOTS_EACH_WAY];
} Lane;

typedef struct {
    Lane in, out, landed;
} Courier;

static thread_local Courier *courier;

/* Only worker 0's thread outlives a job. The pool frees the pinned blocks. */
static void dismiss_courier(void *context)
{
    free(context);
    courier = nullptr;
}

static void give_slot(Slot *slot)
{
    slot->next_free = slot->lane->free;
    slot->lane->free = slot;
}

static void open_lane(Lane *lane, typeof(lane->way) way)
{
    lane->way = way;
    STAILQ_INIT(&lane->waiting);
    for (Slot *slot = lane->slots; slot < lane->slots + SLOTS_EACH_WAY; slot++) {
        slot->lane = lane;
        give_slot(slot);
    }
}

static void hire_courier(void)
{
    if (courier)
        return;
    courier = memory_zeroed(1, sizeof *courier);
    open_lane(&courier->in, port_reaches_device_memory(this_worker->port) ? WAY_DIRECT : WAY_PINNED);
    open_lane(&courier->out, courier->in.way);
    open_lane(&courier->landed, WAY_LANDING);
    whim_at_shutdown(dismiss_courier, courier);
}

static Errand *new_errand(const Errand *errand)
{
    Errand *copy = memory_alloc(sizeof *copy);
    *copy = *errand;
    return copy;
}

static size_t largest_piece(const Lane *lane)
{
    return lane->landing ? lane->landing->size / SLOTS_EACH_WAY : LARGEST_PIECE;
}

static size_t landing_offset(const Slot *slot)
{
    return (size_t)(slot - slot->lane->slots) * largest_piece(slot->lane);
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
    if (lane->landing)
        slot->stage = lane->landing->memory + landing_offset(slot);
    else if (lane->way == WAY_PINNED && !slot->stage)
        slot->stage = whim_pinned_alloc(parcel_stream(), LARGEST_PIECE);
    slot->errand = STAILQ_FIRST(&lane->waiting);
    slot->offset = offset;
    slot->piece = (Piece){.bytes = slot->stage ? slot->stage : block + offset,
                          .size = size,
                          .port = this_worker->port,
                          .done = end_transfer};
    return slot;
}

/* The way out. */

static void serve_requests(void);

static void queue_copy(const Request *request, char *to)
{
    parcel_await(request->parcel, parcel_stream());
    if (to)
        whim_stream_copy(parcel_stream(), to, request->parcel->block + request->offset, request->size);
}

static void finish_request(Errand *errand)
{
    Parcel *parcel = errand->request.parcel;
    parcel->unsent -= errand->request.size;
    if (parcel->unsent == 0)
        whim_buffer_free(parcel);
    free(errand);
}

static void free_outgoing_slot(void *context)
{
    Slot *slot = context;
    finish_request(slot->errand);
    give_slot(slot);
    serve_requests();
}

static void send_piece(void *context)
{
    Slot *slot = context;
    const Request *request = &slot->errand->request;
    begin_transfer(slot, free_outgoing_slot);
    piece_send(&slot->piece, request->asker, request->expected);
}

static void serve_requests(void)
{
    Lane *lane = &courier->out;
    while (lane->free && !STAILQ_EMPTY(&lane->waiting)) {
        const Request *request = &STAILQ_FIRST(&lane->waiting)->request;
        Slot *slot = take_slot(lane, request->parcel->block, request->offset, request->size);
        STAILQ_REMOVE_HEAD(&lane->waiting, link);
        queue_copy(request, slot->stage);
        stream_then(parcel_stream(), send_piece, slot);
    }
}

WHIM_METHOD(WhimSteward, whim_payload_serve, Request)
{
    hire_courier();
    Errand *errand = new_errand(&(Errand){.request = *args});
    STAILQ_INSERT_TAIL(&courier->out.waiting, errand, link);
    serve_requests();
}

WHIM_DECLARE_METHOD(WhimSteward, whim_payload_landed, Request);

static void report_landing(void *context)
{
    Errand *errand = context;
    whim_send(whim_at(stewards(), errand->request.asker), whim_payload_landed, &errand->request,
              .priority = errand->request.priority);
    finish_request(errand);
}

/* This needs no slot of the sender's. */
WHIM_METHOD(WhimSteward, whim_payload_land, Request)
{
    queue_copy(args, landing_of(args->asker) + args->landing_offset);
    stream_then(parcel_stream(), report_landing, new_errand(&(Errand){.request = *args}));
}

/* The way in. */

static void ask_for_pieces(Lane *lane);

static void free_incoming_slot(void *context)
{
    Slot *slot = context;
    give_slot(slot);
    ask_for_pieces(slot->lane);
}

static void hand_over(void *context)
{
    Errand *errand = context;
    if (errand->is_on_host)
        errand->arrived(errand->block, errand->context);
    else
        errand->arrived(parcel_create(parcel_stream(), errand->block, errand->from.size), errand->context);
    free(errand);
}

static void accept_piece(void *context)
{
    Slot *slot = context;
    Errand *errand = slot->errand;
    WhimStream *stream = parcel_stream();
    if (slot->stage) {
        whim_stream_copy(stream, errand->block + slot->offset, slot->stage, slot->piece.size);
        stream_then(stream, free_incoming_slot, slot);
    }
    errand->landed += slot->piece.size;
    if (errand->landed == errand->from.size && errand->is_on_host)
        stream_then(stream, hand_over, errand);
    else if (errand->landed == errand->from.size)
        hand_over(errand);
    if (!slot->stage)
        free_incoming_slot(slot);
}

WHIM_METHOD(WhimSteward, whim_payload_landed, Request)
{
    accept_piece(args->expected);
}

static void ask_for_piece(void *context)
{
    Slot *slot = context;
    const ParcelAddress *from = &slot->errand->from;
    WhimChare keeper = whim_at(stewards(), from->keeper);
    Request request = {.parcel = from->parcel,
                       .offset = slot->offset,
                       .size = slot->piece.size,
                       .expected = &slot->piece,
                       .landing_offset = landing_offset(slot),
                       .asker = place_number(worker_place(this_worker)),
                       .priority = from->priority};
    if (slot->lane->way == WAY_LANDING) {
        whim_send(keeper, whim_payload_land, &request, .priority = from->priority);
    } else {
        begin_transfer(slot, accept_piece);
        whim_send(keeper, whim_payload_serve, &request, .priority = from->priority);
    }
}

/* The receiver could not have kept room for data that it did not know was coming. */
static void find_block(Errand *errand)
{
    errand->block = whim_device_try_alloc(parcel_stream(), errand->from.room);
    if (!errand->block)
        errand->block = whim_device_try_alloc(parcel_stream(), errand->from.size);
    errand->is_on_host = !errand->block;
    if (errand->is_on_host)
        errand->block = whim_buffer_alloc(errand->from.size);
}

static void ask_for_pieces(Lane *lane)
{
    WhimStream *stream = parcel_stream();
    while (lane->free && !STAILQ_EMPTY(&lane->waiting)) {
        Errand *errand = STAILQ_FIRST(&lane->waiting);
        if (!errand->block)
            find_block(errand);
        size_t size = MIN(errand->from.size - errand->asked, largest_piece(lane));
        Slot *slot = take_slot(lane, errand->block, errand->asked, size);
        errand->asked += size;
        if (errand->asked == errand->from.size)
            STAILQ_REMOVE_HEAD(&lane->waiting, link);
        /* A new block is ready only in stream order, which UCX knows nothing of. */
        if (lane->way == WAY_DIRECT)
            stream_then(stream, ask_for_piece, slot);
        else
            ask_for_piece(slot);
    }
}

static void start_fetch(const Landing *landing, void *context)
{
    Errand *errand = context;
    Lane *lane = landing ? &courier->landed : &courier->in;
    lane->landing = landing;
    STAILQ_INSERT_TAIL(&lane->waiting, errand, link);
    ask_for_pieces(lane);
}

void courier_fetch(const ParcelAddress *address, Arrival *arrived, void *context)
{
    hire_courier();
    Errand *errand = new_errand(&(Errand){.from = *address, .arrived = arrived, .context = context});
    if (courier->in.way == WAY_DIRECT || address->size < LEAST_LANDED)
        start_fetch(nullptr, errand);
    else
        landing_offer(address->keeper, start_fetch, errand);
}
