/* Collecting and folding the rounds of reductions. */
#ifndef WHIM_COLLECTIVE_REDUCTION_H
#define WHIM_COLLECTIVE_REDUCTION_H

#include "core/stall_notes.h"
#include "core/worker.h"

#include <whimbrel/reduction.h>

/* The arguments of a part. */
typedef struct {
    uint64_t serial;
    WhimCallback done;
} RoundName;

/* Adds the values of a chare of this worker to a round over its own collection. */
void reduction_join(Worker *worker, const void *self, const RoundName *name, const WhimReducer *reducer,
                    const void *values, size_t size);
/* Adds a member's values, at its home. `member` may name a section and an index of its array. */
void reduction_add(Worker *worker, WhimChare member, const RoundName *name, const WhimReducer *reducer,
                   const void *values, size_t size);
/* The same as a message, for the member's home. */
Message *reduction_part(Worker *worker, WhimChare member, const RoundName *name, const WhimReducer *reducer,
                        const void *values, size_t size);

/* Between these, the elements that run must have one home. Those that are away send it their values together.
 */
void reductions_begin_bundle(void);
void reductions_end_bundle(Worker *worker);

void reduction_handle_part(Worker *worker, Message *message);
/* Whether a round over the collection lacks contributions here. */
bool reductions_are_open(const Worker *worker, uint64_t collection_id);
/* The same for any collection but this one. */
bool reductions_are_open_except(const Worker *worker, uint64_t collection_id);
void reductions_note_waits(const Worker *worker, StallNotes *notes);
/* Frees the worker's rounds, including those that some member never joined. */
void reductions_close(Worker *worker);

#endif
