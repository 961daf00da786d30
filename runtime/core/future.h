#ifndef WHIM_CORE_FUTURE_H
#define WHIM_CORE_FUTURE_H

#include "core/stall.h"
#include "core/worker.h"

#define DRIVER_PLACE ((Place){0, 0})

void future_handle_result(Worker *worker, Message *message);
void futures_note_waits(StallNotes *notes);
/* Frees the futures that the driver left. */
void futures_close(void);

#endif
