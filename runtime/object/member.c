#include "object/member.h"

#include <stdlib.h>

static size_t alignment_of(const WhimType *type)
{
    return type->alignment > WHIM_ALIGNMENT ? type->alignment : WHIM_ALIGNMENT;
}

static size_t header_size(const WhimType *type)
{
    return round_up(sizeof(Member), alignment_of(type));
}

void *member_create(const WhimType *type, WhimChare chare, Worker *worker)
{
    char *block = memory_zeroed_aligned(header_size(type) + type->entry.size, alignment_of(type));
    void *self = block + header_size(type);
    *member_of(self) = (Member){.chare = chare, .worker = worker};
    return self;
}

void member_destroy(const WhimType *type, void *self)
{
    if (type->destroy)
        type->destroy(self);
    free((char *)self - header_size(type));
}

WhimChare whim_self(const void *self)
{
    return member_of(self)->chare;
}

int64_t whim_index(const void *self)
{
    return member_of(self)->chare.index;
}
