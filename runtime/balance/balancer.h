#ifndef WHIM_BALANCE_BALANCER_H
#define WHIM_BALANCE_BALANCER_H

#include "core/stall_notes.h"
#include "core/worker.h"

/* On the worker itself. */
void balancings_note_waits(const Worker *worker, StallNotes *notes);

#endif
