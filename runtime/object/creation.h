/* Creating collections. */
#ifndef WHIM_OBJECT_CREATION_H
#define WHIM_OBJECT_CREATION_H

#include "object/shard.h"

/* What a worker needs to make its shard. */
typedef struct {
    WhimCollection collection;
    WhimPoint shape;
    uint64_t type;       /* its label */
    uint64_t map_sample; /* a hash of some of the map's answers on the creator */
} Blueprint;

static inline WhimPoint row_of(int64_t size)
{
    return (WhimPoint){size, 1, 1};
}

/* The product of the extents must not overflow. */
WhimCollection creation_of_array(const WhimType *type, WhimPoint shape, const WhimArrayOptions *options);

Blueprint creation_blueprint(const WhimType *type, WhimCollection collection, WhimPoint shape);
/* Gives an empty shard its zeroed members. It is not ready yet. */
void creation_fill(Worker *worker, Shard *shard, const Blueprint *blueprint);

#endif
