#include "object/pack.h"

#include "base/memory.h"

#include <string.h>
#include <whimbrel/checkpoint.h>
#include <whimbrel/job.h>
#include <whimbrel/message.h>

/* With no source, no target and no function of a stream it only sizes. */
struct WhimPacker {
    const char *source;
    char *target;
    const PackStream *stream;
    size_t position, limit;
};

static void require_same_size(const WhimPacker *packer, bool is_same)
{
    if (packer->stream && !is_same)
        whim_abort("the pack function of %s does not %s the %zu bytes that it %s", packer->stream->subject,
                   packer->stream->is_read ? "read" : "write", packer->limit,
                   packer->stream->is_read ? "wrote to the checkpoint: has it changed? See whim_stored_before"
                                           : "asked for");
}

static void require_room(const WhimPacker *packer, size_t size)
{
    require_same_size(packer, size <= packer->limit - packer->position);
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
    else if (packer->stream && packer->stream->transfer)
        packer->stream->transfer(packer->stream->context, bytes, size);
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
    return packer->source || (packer->stream && packer->stream->is_read);
}

bool pack_is_sizing(const WhimPacker *packer)
{
    return !packer->source && !packer->target && !(packer->stream && packer->stream->transfer);
}

bool whim_packing_checkpoint(const WhimPacker *packer)
{
    return packer->stream != NULL;
}

bool whim_stored_before(const WhimPacker *packer, int version)
{
    const PackStream *stream = packer->stream;
    bool is_older = stream && stream->version < version;
    /* A restart would skip what this is about to write. */
    if (is_older && stream->transfer && !stream->is_read)
        whim_abort("a pack function asks for version %d, but %s is only at version %d", version,
                   stream->subject, stream->version);
    return is_older && stream->is_read;
}

static size_t measure(const PackStream *stream, WhimPackFunction *pack, void *object)
{
    WhimPacker packer = {.stream = stream, .limit = SIZE_MAX};
    pack(&packer, object);
    return packer.position;
}

size_t pack_size_in_stream(WhimPackFunction *pack, void *object)
{
    return measure(&(PackStream){.subject = "a chare"}, pack, object);
}

size_t whim_packed_size(WhimPackFunction *pack, void *object)
{
    return measure(NULL, pack, object);
}

static void pack_exactly(WhimPacker packer, WhimPackFunction *pack, void *object)
{
    pack(&packer, object);
    require_same_size(&packer, packer.position == packer.limit);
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

void pack_through(const PackStream *stream, WhimPackFunction *pack, void *object, size_t size)
{
    pack_exactly((WhimPacker){.stream = stream, .limit = size}, pack, object);
}
