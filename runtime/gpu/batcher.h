#ifndef WHIMBREL_GPU_BATCHER_H
#define WHIMBREL_GPU_BATCHER_H

#include "core/stall_notes.h"
#include "core/worker.h"

/* For all batchers and batches of the process, none of which may be in use. */
void batchers_note_waits(StallNotes *notes);
/* Whether a checkpoint, whose pack functions have run, would lose a request of theirs. */
bool batchers_have_unsaved_requests(void);

#endif
