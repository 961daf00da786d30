#include "core/memory.h"

#include <string.h>
#include <whimbrel/job.h>
#include <whimbrel/message.h>

/* With neither a source nor a target it only sizes. */
struct WhimPacker {
    const char *source;
    char *target;
    size_t position, limit;
};

static void require_room(const WhimPacker *packer, size_t size)
{
    if (size > packer->limit - packer->position)
        whim_abort("a pack function went past the end of its %zu bytes", packer->limit);
}

void whim_pack_bytes(WhimPacker *packer, void *bytes, size_t size)
{
    if (size == 0)
        return;
    require_room(packer, size);
    if (packer->source)
        memcpy(bytes, packer->source + packer->position, size);
    else if (packer->target)
        memcpy(packer->target + packer->position, bytes, size);
    packer->position += size;
}

void *whim_pack_items(WhimPacker *packer, void *items, size_t count, size_t item_size)
{
    size_t size = checked_product(count, item_size);
    if (whim_unpacking(packer)) {
        require_room(packer, size); /* a damaged count must not become a huge allocation */
        items = size ? memory_alloc(size) : NULL;
    }
    whim_pack_bytes(packer, items, size);
    return items;
}

bool whim_unpacking(const WhimPacker *packer)
{
    return packer->source != NULL;
}

size_t whim_packed_size(WhimPackFunction *pack, void *object)
{
    WhimPacker packer = {.limit = SIZE_MAX};
    pack(&packer, object);
    return packer.position;
}

static void pack_exactly(WhimPacker packer, WhimPackFunction *pack, void *object)
{
    pack(&packer, object);
    if (packer.position != packer.limit)
        whim_abort("a pack function used only %zu of its %zu bytes", packer.position, packer.limit);
}

void *whim_pack_to_buffer(WhimPackFunction *pack, void *object, size_t *size)
{
    *size = whim_packed_size(pack, object);
    void *buffer = whim_buffer_alloc(*size);
    pack_exactly((WhimPacker){.target = buffer, .limit = *size}, pack, object);
    return buffer;
}

void whim_unpack(WhimPackFunction *pack, void *object, const void *data, size_t size)
{
    pack_exactly((WhimPacker){.source = size ? data : "", .limit = size}, pack, object);
}
