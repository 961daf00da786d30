#include "object/member.h"

#include "object/shard.h"

#include <stdlib.h>

static size_t alignment_of(const WhimType *type)
{
    return type->alignment > WHIM_ALIGNMENT ? type->alignment : WHIM_ALIGNMENT;
}

static size_t header_size(const WhimType *type, size_t record_size)
{
    return round_up(record_size, alignment_of(type));
}

void *member_allocate(const WhimType *type, size_t record_size)
{
    size_t header = header_size(type, record_size), size = header + type->entry.size;
    char *block =
        type->alignment > WHIM_ALIGNMENT ? memory_zeroed_aligned(size, type->alignment) : memory_alloc(size);
    return block + header;
}

void member_release(const WhimType *type, void *self, size_t record_size)
{
    free((char *)self - header_size(type, record_size));
}

void *member_create(const WhimType *type, WhimChare chare, Worker *worker)
{
    void *self = member_allocate(type, sizeof(Member));
    member_begin(type, self, chare, worker);
    return self;
}

void member_free(const WhimType *type, void *self)
{
    member_release(type, self, sizeof(Member));
}

void member_destroy(const WhimType *type, void *self)
{
    member_end(type, self);
    member_free(type, self);
}

void member_pack(WhimPacker *packer, void *self)
{
    shard_of(member_of(self))->type->pack(packer, self);
    inboxes_pack(packer, self);
}
