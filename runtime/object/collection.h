/* Running methods on the members that a worker holds. */
#ifndef WHIM_OBJECT_COLLECTION_H
#define WHIM_OBJECT_COLLECTION_H

#include "core/stall_notes.h"
#include "core/worker.h"

void collection_handle_create(Worker *worker, Message *message);
void collection_handle_invoke(Worker *worker, Message *message);
void collection_handle_broadcast(Worker *worker, Message *message);
/* Runs a broadcast's method on members whose home is here: those listed, or all if `indices` is NULL. */
void collection_call_members(Worker *worker, struct Shard *shard, Message *message, const int64_t *indices,
                             int64_t count);

/* Says what waits at a shard for something that has not happened. Returns false if nothing does. */
bool collection_describe_wait(const struct Shard *shard, char *text, size_t size);
void collections_note_waits(const Worker *worker, StallNotes *notes);
/* Destroys the worker's chares. */
void collections_close(Worker *worker);

/* The collection that a broadcast, a creation or a part of a reduction is about. */
static inline WhimCollection collection_of(const Envelope *envelope)
{
    return (WhimCollection){envelope->collection, envelope->index};
}

#endif
