/* A chare's memory: the runtime's record, directly followed by the program's struct. */
#ifndef WHIM_OBJECT_MEMBER_H
#define WHIM_OBJECT_MEMBER_H

#include "core/worker.h"
#include "inbox/inbox.h"

#include <string.h>

typedef struct {
    Worker *worker;
    uint64_t contributions;
    struct Inboxes *inboxes; /* NULL until it uses one */
    WhimChare chare;         /* last, where whim_self reads it */
} Member;

static inline Member *member_of(const void *self)
{
    return (Member *)self - 1;
}

/* Returns room for the program's struct, behind a record of `record_size` bytes that ends in a Member. */
void *member_allocate(const WhimType *type, size_t record_size);
void member_release(const WhimType *type, void *self, size_t record_size);

static inline void member_begin(const WhimType *type, void *self, WhimChare chare, Worker *worker)
{
    *member_of(self) = (Member){.chare = chare, .worker = worker};
    memset(self, 0, type->entry.size);
    if (type->construct)
        type->construct(self);
}

static inline void member_end(const WhimType *type, void *self)
{
    if (type->destroy)
        type->destroy(self);
    if (type->destruct)
        type->destruct(self);
    if (member_of(self)->inboxes)
        inboxes_close(self);
}

/* A WhimPackFunction for all of a chare that has a shard here. */
void member_pack(WhimPacker *packer, void *self);

/* Returns the program's struct, zeroed or constructed. */
void *member_create(const WhimType *type, WhimChare chare, Worker *worker);
/* Frees one that has ended. */
void member_free(const WhimType *type, void *self);
void member_destroy(const WhimType *type, void *self);

#endif
