/* Mail between the engines. A large parcel stays in device memory if both sides have room for it. */
#include "engine/state.h"

#include <whimbrel/payload.h>

/* For less, the round trips of device data take longer than two copies through the host. */
constexpr size_t LEAST_DEVICE_PARCEL = 1 << 20;

typedef struct {
    Mail kind;
    int sender;
    uint32_t label;
    size_t mail_room;
} Envelope;

static Mailbox *mailbox(Engine *self, Mail kind)
{
    Mailbox *box = &self->mailboxes[kind];
    while (box->parcels.count < (size_t)whim_rank_count())
        parcels_add(&box->parcels, (Parcel){});
    return box;
}

static void proceed_if_full(Engine *self, Mailbox *box)
{
    Step next = box->when_full;
    if (!next || box->arrived < self->peer_count)
        return;
    box->when_full = nullptr;
    box->arrived = 0;
    next(self);
}

WHIM_METHOD(Engine, engine_receive, Envelope)
{
    Parcel parcel = {.label = args->label};
    if (whim_has_device_data(args)) {
        parcel.stream = self->backend->stream;
        parcel.data = whim_take_device_data(args, parcel.stream, &parcel.size);
    } else {
        parcel.size = whim_data_size(args);
        parcel.data = whim_take_data(args);
    }
    self->mail_rooms[args->sender] = args->mail_room;
    Mailbox *box = mailbox(self, args->kind);
    box->parcels.items[args->sender] = parcel;
    box->arrived++;
    proceed_if_full(self, box);
}

/* Sizes that creep then keep their blocks in the pools. */
static size_t block_for(size_t size)
{
    return (size_t)1 << (64 - leading_zeros(size - 1));
}

Parcel engine_parcel_for(Engine *self, int rank, size_t size)
{
    WhimStream *stream = self->backend->stream;
    bool stays = size >= LEAST_DEVICE_PARCEL &&
                 block_for(size) <= LESSER(self->mail_rooms[whim_rank()], self->mail_rooms[rank]);
    void *block = stays ? whim_device_try_alloc(stream, block_for(size)) : nullptr;
    return block ? (Parcel){.data = block, .size = size, .stream = stream} : parcel_alloc(size);
}

void engine_mail(Engine *self, int rank, Mail kind, Parcel parcel)
{
    if (!self->is_peer[rank]) {
        parcel_free(parcel);
        return;
    }
    Traffic *traffic = &self->report.traffic;
    traffic->particles += kind == MAIL_PARTICLES ? parcel.size : 0;
    traffic->outlines += kind == MAIL_OUTLINES ? parcel.size : 0;
    traffic->trees += kind == MAIL_TREES ? parcel.size : 0;
    traffic->device_data += parcel.stream ? parcel.size : 0;
    WhimChare engine = whim_at(whim_self(self).collection, rank);
    Envelope envelope = {kind, whim_rank(), parcel.label, self->mail_rooms[whim_rank()]};
    if (parcel.stream)
        whim_send_device(parcel.stream, engine, engine_receive, &envelope, .buffer = parcel.data,
                         .size = parcel.size);
    else
        whim_send(engine, engine_receive, &envelope, .buffer = parcel.data, .size = parcel.size);
}

void engine_mail_copy(Engine *self, int rank, Mail kind, Parcel parcel)
{
    Parcel copy =
        parcel.stream ? engine_parcel_for(self, rank, parcel.size) : parcel_copy(parcel.data, parcel.size);
    copy.label = parcel.label;
    if (parcel.stream) {
        engine_copy(self, copy.data, parcel.data, parcel.size);
        if (!copy.stream)
            self->backend->wait(self->backend);
    }
    engine_mail(self, rank, kind, copy);
}

void engine_await_mail(Engine *self, Mail kind, Step next)
{
    Mailbox *box = mailbox(self, kind);
    box->when_full = next;
    proceed_if_full(self, box);
}

Parcels engine_take_mail(Engine *self, Mail kind)
{
    Parcels parcels = mailbox(self, kind)->parcels;
    self->mailboxes[kind].parcels = (Parcels){};
    return parcels;
}
