#ifndef WHIM_COLLECTIVE_REDUCTION_H
#define WHIM_COLLECTIVE_REDUCTION_H

#include "core/stall.h"
#include "core/worker.h"

void reduction_handle_part(Worker *worker, Message *message);
void reductions_note_waits(const Worker *worker, StallNotes *notes);
/* Frees the worker's rounds, including those that some member never joined. */
void reductions_close(Worker *worker);

#endif
