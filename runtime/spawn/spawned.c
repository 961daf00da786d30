#include "spawn/spawned.h"

#include "object/shard.h"

#include <stdlib.h>
#include <whimbrel/spawn.h>

/* A free slot keeps the memory of its last chare, for the next one of that type. */
typedef struct SpawnSlot {
    void *self; /* NULL if it has no memory */
    const WhimType *type;
    int64_t serial;     /* FREE, or that of its chare */
    uint32_t next_free; /* of the same type */
} SpawnSlot;

enum { FREE = -1, NO_SLOT = 0 };

/* Without recycling, ASan sees every use of a chare after its end. */
#ifdef __SANITIZE_ADDRESS__
enum { MOST_SPARE_BYTES = 0 };
#else
enum { MOST_SPARE_BYTES = 1 << 20 };
#endif

static NEVER_INLINE uint32_t add_slot(SpawnedChares *chares, const WhimType *type)
{
    size_t slot = chares->slot_count++;
    if (slot >> SERIAL_BITS)
        whim_abort("a worker has %zu spawned chares: do they call whim_end?", slot);
    chares->slots = memory_reserve(chares->slots, &chares->slot_capacity, slot + 1, sizeof *chares->slots);
    chares->slots[slot] = (SpawnSlot){.type = type, .serial = FREE};
    return (uint32_t)slot;
}

static NEVER_INLINE void switch_type(SpawnedChares *chares, const WhimType *type)
{
    if (!chares->first_free) {
        chares->first_free = memory_zeroed(registry_count(WHIM_TABLE_TYPES), sizeof *chares->first_free);
        add_slot(chares, NULL); /* NO_SLOT */
    }
    chares->last_type = type;
    chares->last_first_free = &chares->first_free[type->entry.number];
}

/* Remembering the last type lets the processor go ahead before it has read this one from the seed. */
static inline uint32_t *first_free_of(SpawnedChares *chares, const WhimType *type)
{
    if (!LIKELY(type == chares->last_type))
        switch_type(chares, type);
    return chares->last_first_free;
}

static size_t memory_of(const WhimType *type)
{
    return sizeof(Member) + type->entry.size;
}

static size_t create(Worker *worker, const WhimType *type)
{
    SpawnedChares *chares = &worker->spawned;
    uint32_t *first_free = first_free_of(chares, type);
    uint32_t number = *first_free != NO_SLOT ? *first_free : add_slot(chares, type);
    SpawnSlot *slot = &chares->slots[number];
    *first_free = slot->next_free;
    slot->serial = chares->made++;
    WhimChare chare = {{spawned_id(worker_place(worker), number), 1}, slot->serial};
    if (LIKELY(slot->self))
        chares->spare_bytes -= memory_of(type);
    else
        slot->self = member_allocate(type, sizeof(Member));
    member_begin(type, slot->self, chare, worker);
    chares->alive++;
    return number;
}

static ALWAYS_INLINE void destroy(SpawnedChares *chares, size_t number)
{
    SpawnSlot *slot = &chares->slots[number];
    uint32_t *first_free = first_free_of(chares, slot->type);
    slot->serial = FREE;
    slot->next_free = *first_free;
    *first_free = (uint32_t)number;
    chares->alive--;
    member_end(slot->type, slot->self);
    if (chares->spare_bytes + memory_of(slot->type) <= MOST_SPARE_BYTES) {
        chares->spare_bytes += memory_of(slot->type);
    } else {
        member_free(slot->type, slot->self);
        slot->self = NULL;
    }
}

static ALWAYS_INLINE void run(Worker *worker, size_t slot, const WhimMethod *method, Message *message)
{
    SpawnedChares *chares = &worker->spawned;
    void *self = chares->slots[slot].self;
    chares->running = self;
    worker->running = message;
    profile_call(worker->profile, method, self, message_args(message));
    worker->running = NULL;
    chares->running = NULL;
    message_free(&worker->pool, message);
    if (chares->ending) {
        chares->ending = false;
        destroy(chares, slot);
    }
}

void spawned_start(Worker *worker, Message *seed)
{
    const WhimMethod *method = method_of(seed);
    run(worker, create(worker, method->type), method, seed);
}

static size_t slot_of(uint64_t id)
{
    return id & ((1U << SERIAL_BITS) - 1);
}

static bool is_alive(const SpawnedChares *chares, size_t slot, int64_t serial)
{
    return slot < chares->slot_count && chares->slots[slot].serial == serial && serial != FREE;
}

void *spawned_find(const Worker *worker, WhimChare chare)
{
    size_t slot = slot_of(chare.collection.id);
    bool is_here = place_is_here(worker, spawned_place(chare.collection.id));
    return is_here && is_alive(&worker->spawned, slot, chare.index) ? worker->spawned.slots[slot].self : NULL;
}

const WhimType *spawned_type(const Worker *worker, WhimChare chare)
{
    return worker->spawned.slots[slot_of(chare.collection.id)].type;
}

void spawned_handle_invoke(Worker *worker, Message *message)
{
    const Envelope *envelope = &message->envelope;
    const WhimMethod *method = method_of(message);
    size_t slot = slot_of(envelope->collection);
    if (!is_alive(&worker->spawned, slot, envelope->index))
        whim_abort("%s was sent to a spawned %s that has ended", method->entry.name,
                   method->type->entry.name);
    const WhimType *type = worker->spawned.slots[slot].type;
    if (method->type != type && method->type != &whim_type_WhimAnyChare)
        shard_refuse_method(&(Shard){.type = type}, method);
    run(worker, slot, method, message);
}

void whim_end(const void *self)
{
    SpawnedChares *chares = &worker_sending("whim_end")->spawned;
    if (!self || self != chares->running)
        whim_abort("whim_end needs the `self` of a spawned chare's running method");
    chares->ending = true;
}

void spawned_note_waits(const Worker *worker, StallNotes *notes)
{
    const SpawnedChares *chares = &worker->spawned;
    size_t *counts = memory_zeroed(registry_count(WHIM_TABLE_TYPES), sizeof *counts);
    for (size_t slot = 0; slot < chares->slot_count; slot++)
        if (chares->slots[slot].serial != FREE)
            counts[chares->slots[slot].type->entry.number]++;
    for (uint32_t number = 0; number < registry_count(WHIM_TABLE_TYPES); number++) {
        const WhimType *type = registry_find(WHIM_TABLE_TYPES, number);
        if (counts[number])
            stall_note(notes, "spawned chares of type %s that have not ended: %zu", type->entry.name,
                       counts[number]);
    }
    free(counts);
}

void spawned_close(Worker *worker)
{
    SpawnedChares *chares = &worker->spawned;
    for (size_t slot = 0; slot < chares->slot_count; slot++)
        if (chares->slots[slot].serial != FREE)
            destroy(chares, slot);
    for (size_t slot = 0; slot < chares->slot_count; slot++)
        if (chares->slots[slot].self)
            member_free(chares->slots[slot].type, chares->slots[slot].self);
    free(chares->first_free);
    free(chares->slots);
    *chares = (SpawnedChares){};
}
