/* Creating collections, and running methods on the members that a worker holds. */
#ifndef WHIM_OBJECT_COLLECTION_H
#define WHIM_OBJECT_COLLECTION_H

#include "core/worker.h"

#include <whimbrel/grid.h>

/* The product of the extents must not overflow. */
WhimCollection collection_create_array(const WhimType *type, WhimPoint shape);

void collection_handle_create(Worker *worker, Message *message);
void collection_handle_invoke(Worker *worker, Message *message);
void collection_handle_broadcast(Worker *worker, Message *message);
/* Destroys the worker's chares. */
void collections_close(Worker *worker);

/* The collection that a broadcast, a creation or a part of a reduction is about. */
static inline WhimCollection collection_of(const Envelope *envelope)
{
    return (WhimCollection){envelope->collection, envelope->index};
}

#endif
