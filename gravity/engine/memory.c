/* The engine's memory: stores on the back end, and parcels on the host. */
#include "engine/gas.h"

#include <stdlib.h>
#include <string.h>

/* A size that has crept will creep again, as all do that follow a process's share. What others send leaps. */
static size_t headroom(const Engine *self, StoreName name, size_t size)
{
    if (!has_peers(self))
        return self->stores[name].size > 0 ? size / 16 : 0;
    bool is_forest = name == STORE_FOREST || name == STORE_FOREST_BODIES;
    return name == STORE_OUTLINE || (is_forest && self->scene.period == 0) ? size / 2 : size / 16;
}

void *engine_store(Engine *self, StoreName name, size_t size)
{
    Store *store = &self->stores[name];
    if (size > store->size)
        engine_renew_store(self, name, size + headroom(self, name, size));
    return store->data;
}

void engine_empty_room(Engine *self)
{
    const Store *spare = &self->stores[self->spills ? STORE_SPARE_KEYS : STORE_SPARE_PARTICLES];
    self->scene.room = self->spills && has_gas(self) ? (Room){} : (Room){spare->data, spare->size};
}

void *engine_borrow(Engine *self, StoreName name, size_t size)
{
    if (self->spills && name == STORE_MOMENTS && !has_gas(self) &&
        WHOLE_LINES(size) > self->scene.room.size) {
        engine_renew_store(self, STORE_SPARE_KEYS, engine_spilled_room(self, self->scene.count));
        engine_point_at_stores(self);
    }
    void *block = room_take(&self->scene.room, size);
    return block ? block : engine_store(self, name, size);
}

void engine_swap_stores(Engine *self, StoreName first, StoreName second)
{
    Store held = self->stores[first];
    self->stores[first] = self->stores[second];
    self->stores[second] = held;
}

void engine_copy(Engine *self, void *to, const void *from, size_t size)
{
    if (size > 0)
        self->backend->copy(self->backend, to, from, size);
}

void engine_upload(Engine *self, void *to, Parcel parcel)
{
    engine_copy(self, to, parcel.data, parcel.size);
    parcels_add(&self->spent, parcel);
}

void engine_clear_status(Engine *self, size_t offset, size_t size)
{
    self->backend->zero(self->backend, (char *)self->scene.status + offset, size);
}

void engine_set_ranges(Engine *self, const KeyRange *ranges, size_t count)
{
    self->scene.range_count = (uint32_t)count;
    self->scene.ranges = engine_store(self, STORE_RANGES, count * sizeof *ranges);
    engine_upload(self, self->scene.ranges, parcel_copy(ranges, count * sizeof *ranges));
}

Parcel parcel_alloc(size_t size)
{
    return (Parcel){.data = whim_buffer_alloc(size), .size = size};
}

Parcel parcel_copy(const void *data, size_t size)
{
    Parcel parcel = parcel_alloc(size);
    if (size > 0)
        memcpy(parcel.data, data, size);
    return parcel;
}

void parcel_free(Parcel parcel)
{
    if (parcel.stream)
        whim_device_free_private(parcel.stream, parcel.data);
    else
        whim_buffer_free(parcel.data);
}

void parcels_add(Parcels *parcels, Parcel parcel)
{
    if ((parcels->count & (parcels->count - 1)) == 0) { /* full at each power of two */
        Parcel *grown = reallocarray(parcels->items, 2 * parcels->count + 1, sizeof parcel);
        if (!grown)
            whim_abort("out of memory for %zu parcels", parcels->count);
        parcels->items = grown;
    }
    parcels->items[parcels->count++] = parcel;
}

Parcel parcels_take(Parcels *parcels, size_t index)
{
    Parcel parcel = parcels->items[index];
    parcels->items[index] = (Parcel){};
    return parcel;
}

void parcels_free(Parcels *parcels)
{
    for (size_t index = 0; index < parcels->count; index++)
        parcel_free(parcels->items[index]);
    free(parcels->items);
    *parcels = (Parcels){0};
}
