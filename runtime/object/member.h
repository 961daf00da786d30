/* A chare's memory: the runtime's record, directly followed by the program's struct. */
#ifndef WHIM_OBJECT_MEMBER_H
#define WHIM_OBJECT_MEMBER_H

#include "core/worker.h"

typedef struct {
    WhimChare chare;
    Worker *worker;
    uint64_t contributions;
    bool away; /* from its home worker */
} Member;

/* Returns the program's struct, zeroed. */
void *member_create(const WhimType *type, WhimChare chare, Worker *worker);
void member_destroy(const WhimType *type, void *self);

static inline Member *member_of(const void *self)
{
    return (Member *)self - 1;
}

#endif
